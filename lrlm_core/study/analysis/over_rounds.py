"""Means over rounds, and changes between settings with intervals that pair the rounds."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from lrlm_core.study.csv_files import Row

BITS = "bits_per_character"


def percent_change(new: Any, old: Any) -> Any:
    return 100 * (new / old - 1)


def standard_error(values: Any) -> float:
    """The thesis' (3.2): the population standard deviation over the root of the number of rounds."""
    values = np.asarray(values, float)
    return float(values.std() / np.sqrt(len(values))) if len(values) > 1 and np.isfinite(values).all() else np.nan


def _change(own: "pd.Series[float]", other: "pd.Series[float]") -> Row:
    """Both are indexed by round. The interval is Student's, at 95%."""
    changes = percent_change(own, other).dropna()
    row = {"change_in_mean": percent_change(own.mean(), other.mean()), "percent": changes.mean()}
    if len(changes) < 2 or not np.isfinite(changes).all():
        return row
    reach = stdtrit(len(changes) - 1, 0.975) * changes.sem()
    return row | {"low": changes.mean() - reach, "high": changes.mean() + reach}


def over_rounds(
    rows: pd.DataFrame,
    varied: str,
    against: Literal["previous", "first", "best"],
    fixed: Sequence[str] = (),
    measure: str = "perplexity",
    means: Sequence[str] = (),
) -> pd.DataFrame:
    """A row for each value of `varied`, among rows that share their corpus and the columns in `fixed`.

    It has the mean of `measure` with its `standard_error`, and the mean of each column in `means`. `percent` is the
    mean change from the value in `against`, between `low` and `high`. `best` and `above_best` (in percent) go by the
    test folds or, in a fixed split, by the validation text.
    """
    summary = []
    for keys, alike in rows.groupby(["corpus", *fixed], sort=False):
        on_valid = f"valid_{measure}" in alike and "fixed_split" in alike and alike["fixed_split"].any()
        groups = {value: own.set_index("round") for value, own in alike.groupby(varied, sort=False)}
        merit = {value: own[f"valid_{measure}" if on_valid else measure].mean() for value, own in groups.items()}
        values, best = list(groups), min(merit, key=merit.__getitem__)
        for index, (value, own) in enumerate(groups.items()):
            row: Row = dict(zip(("corpus", *fixed), keys, strict=True)) | {varied: value, "rounds": len(own)}
            row |= {measure: own[measure].mean(), "standard_error": standard_error(own[measure])}
            row |= {column: own[column].mean() for column in means}
            row |= {"best": value == best, "above_best": percent_change(merit[value], merit[best])}
            other = {"previous": values[max(index - 1, 0)], "first": values[0], "best": best}[against]
            change = {"against": other} | _change(own[measure], groups[other][measure]) if other != value else {}
            summary.append(
                row | dict.fromkeys(("against", "change_in_mean", "percent", "low", "high"), np.nan) | change
            )
    return pd.DataFrame(summary)


def best_of(summary: pd.DataFrame) -> pd.DataFrame:
    """Each corpus' best row among some of those that `over_rounds` gave, indexed by corpus."""
    return summary.loc[summary.groupby("corpus", sort=False)["above_best"].idxmin()].set_index("corpus")


def chosen_by_validation(rows: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """In each round, the setting that did best on the validation fold."""
    return rows.loc[sorted(rows.groupby(["corpus", "model", "round", *keys])["valid_perplexity"].idxmin())]


def gain_of_mixture(summary: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Each corpus' best single `model`, and the `gain` in percent of the mixture over it."""
    is_mixture = summary["model"].str.endswith("mixture")
    single, mixture = best_of(summary[~is_mixture]), summary[is_mixture].set_index("corpus")
    return single[["model"]].assign(gain=0 - percent_change(mixture[measure], single[measure]))
