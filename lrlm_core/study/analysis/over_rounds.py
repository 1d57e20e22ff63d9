"""Means over rounds, and changes between settings with intervals that pair the rounds."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from scipy import stats

from lrlm_core.study.analysis.results import percent_change, standard_error
from lrlm_core.study.report.csv_files import Row


class Comparison(NamedTuple):
    varied: str
    against: str  # Which value of `varied` each is compared with: the "previous", the "first" or the "best".
    fixed: tuple[str, ...] = ()  # Rows are compared only where these, and the corpus, are equal.
    measure: str = "perplexity"


def _change(own: "pd.Series[float]", other: "pd.Series[float]") -> Row:
    """Both are indexed by round. The interval is Student's, at 95%."""
    changes = percent_change(own, other)
    if len(changes) < 2:
        return {"percent": changes.mean()}
    reach = stats.t.ppf(0.975, len(changes) - 1) * changes.sem()
    return {"percent": changes.mean(), "low": changes.mean() - reach, "high": changes.mean() + reach}


def compare(rows: pd.DataFrame, comparison: Comparison) -> Iterator[Row]:
    varied, against, fixed, measure = comparison
    for keys, alike in rows.groupby(["corpus", *fixed], sort=False):
        by_value = {value: own.set_index("round")[measure] for value, own in alike.groupby(varied, sort=False)}
        values = list(by_value)
        best = min(values, key=lambda value: by_value[value].mean())
        for index, (value, own) in enumerate(by_value.items()):
            other = {"previous": values[max(index - 1, 0)], "first": values[0], "best": best}[against]
            row = dict(zip(("corpus", *fixed), keys, strict=True)) | {varied: value, "rounds": len(own)}
            row |= {measure: own.mean(), "standard_error": standard_error(own)}
            yield row if other == value else row | {"against": other} | _change(own, by_value[other])
