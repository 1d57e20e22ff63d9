"""The user's models over the rounds, and on the evaluation set."""

from typing import Any

import pandas as pd

from lrlm_core import families
from lrlm_core.study.analysis.over_rounds import BITS, standard_error
from lrlm_core.study.analysis.results import Results
from lrlm_core.study.csv_files import Row
from lrlm_core.study.stages.final.analysis import against

_SHARED_SETTINGS = "unit", "unk_below", "unk_first", "vocabulary", "scores"


def _spelt(values: pd.Series[Any]) -> str:
    """A setting's value or, where training chose it anew in each round, its range."""
    ends = dict.fromkeys(
        f"{value:g}" if isinstance(value, float) else str(value) for value in values.sort_values().iloc[[0, -1]]
    )
    return " to ".join(ends)


def _over_rounds(own: pd.DataFrame) -> Row:
    family, first = own["family"].iloc[0], own.iloc[0]
    fields = families.declared(family).settings.names() if family in families.TRAINABLE else []
    options = [name.rstrip("_") for name in fields]
    names = [name for name in (*_SHARED_SETTINGS, *options, "epochs_kept") if name in own and own[name].notna().all()]
    unused = {name for name, off in (("unk_below", 1), ("unk_first", False)) if first.get(name) == off}
    row = {"corpus": first["corpus"], "model": first["model"], "family": family}
    row["settings"] = ", ".join(f"{name} {_spelt(own[name])}" for name in names if name not in unused)
    row |= {"rounds": own["round"].count() if "round" in own else 0, "oov_rate": own["oov_rate"].mean()}
    for measure in ("perplexity", BITS):
        if measure in own and own[measure].notna().all():
            row |= {measure: own[measure].mean(), f"{measure}_standard_error": standard_error(own[measure])}
    return row


def _against_reference(pairs: pd.DataFrame, model: str, best: str) -> Row | None:
    """Among one corpus' pairs: the model against the recommended one, or else against the first that it comes after."""
    rows: list[Any] = pairs.to_dict("records")
    baselines = [best, *(row["baseline"] for row in rows if row["model"] == model)] if model != best else []
    found = (row for baseline in baselines for row in against(rows, baseline) if row["model"] == model)
    return next(({"corpus": rows[0]["corpus"]} | row for row in found), None)


def of(results: Results) -> dict[str, pd.DataFrame]:
    rounds = results.read("tables/models.csv").groupby(["corpus", "model"], sort=False)
    tables = {"models": pd.DataFrame(_over_rounds(own) for _, own in rounds)}
    if results.has("tables/final.csv"):
        final, pairs = results.read("tables/final.csv"), results.read("tables/differences.csv")
        best, own = (
            final[final["best"]].set_index("corpus")["model"],
            tables["models"][["corpus", "model"]].merge(final.drop(columns="settings")),
        )
        tables["models_final"] = own
        compared = (
            _against_reference(pairs[pairs["corpus"] == corpus], model, best[corpus])
            for corpus, model in own[["corpus", "model"]].to_numpy()
            if len(pairs)
        )
        tables["models_differences"] = pd.DataFrame(filter(None, compared))
    return {name: table for name, table in tables.items() if len(table)}
