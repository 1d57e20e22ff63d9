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


def _change(own: pd.Series[float], other: pd.Series[float], folds: int) -> Row:
    """Both are indexed by round. The interval is Student's, at 95%.

    Rounds share most of their training text, so the variance gains the ratio of test to training text (Nadeau and
    Bengio 2003).
    """
    changes = percent_change(own, other).dropna()
    row = {"change_in_mean": percent_change(own.mean(), other.mean()), "percent": changes.mean()}
    if len(changes) < 2 or not np.isfinite(changes).all() or changes.std() < 1e-9:
        return row
    reach = stdtrit(len(changes) - 1, 0.975) * changes.std() * np.sqrt(1 / len(changes) + 1 / (folds - 2))
    return row | {"low": changes.mean() - reach, "high": changes.mean() + reach}


def _lead(best: pd.Series[float], others: Sequence[pd.Series[float]], folds: int) -> str:
    """`clear` if every other is above it by a paired interval, and `untested` where there is none."""
    if len(best) < 2 or not others:
        return "untested"
    changes = (_change(other, best, folds) for other in others)
    return "clear" if all(each.get("low", 0) > 0 or each["percent"] == np.inf for each in changes) else "unclear"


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
    validation text. The best row's `lead` says whether the test folds bear it out.
    """
    summary = []
    for keys, alike in rows.groupby(["corpus", *fixed], sort=False):
        on_valid = f"valid_{measure}" in alike and alike[f"valid_{measure}"].notna().all()
        folds = alike["folds"].iloc[0]
        groups = {value: own.set_index("round") for value, own in alike.groupby(varied, sort=False)}
        merit = {value: own[f"valid_{measure}" if on_valid else measure].mean() for value, own in groups.items()}
        values, best = list(groups), min(merit, key=merit.__getitem__)
        for index, (value, own) in enumerate(groups.items()):
            row: Row = dict(zip(("corpus", *fixed), keys, strict=True)) | {varied: value, "rounds": len(own)}
            row |= {measure: own[measure].mean(), "standard_error": standard_error(own[measure])}
            row |= {column: own[column].mean() for column in means}
            row |= {"best": value == best, "above_best": percent_change(merit[value], merit[best])}
            rest = [each[measure] for name, each in groups.items() if name != best]
            row["lead"] = _lead(own[measure], rest, folds) if value == best else None
            other = {"previous": values[max(index - 1, 0)], "first": values[0], "best": best}[against]
            change = {"against": other} | _change(own[measure], groups[other][measure], folds) if other != value else {}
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


def as_chosen(rows: pd.DataFrame) -> pd.Series[float]:
    """Each corpus' mean test perplexity, with each round at the setting that its own validation fold chose."""
    return chosen_by_validation(rows).groupby("corpus", sort=False)["perplexity"].mean()


def gain_of_mixture(summary: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Each corpus' best single `model`, the `gain` in percent of the mixture over it, and the mixture's `lead`."""
    is_mixture = summary["model"].str.endswith("mixture")
    single, mixture = best_of(summary[~is_mixture]), summary[is_mixture].set_index("corpus")
    lead = mixture["lead"].where(mixture["best"], np.where(mixture["rounds"] > 1, "unclear", "untested"))
    return single[["model"]].assign(gain=0 - percent_change(mixture[measure], single[measure]), lead=lead)
