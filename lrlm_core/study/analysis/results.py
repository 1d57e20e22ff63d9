"""A study's tables, and their summaries over rounds."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lrlm_core.study.report.csv_files import from_text

_TEXT_COLUMNS = "corpus", "examples"


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record: dict[str, Any] = json.loads((folder / "record.json").read_bytes())
        self.config: dict[str, Any] = self.record["config"]

    def __contains__(self, table: str) -> bool:
        return (self.folder / "tables" / f"{table}.csv").exists()

    def __getitem__(self, table: str) -> pd.DataFrame:
        converters = dict.fromkeys(_TEXT_COLUMNS, from_text)
        return pd.read_csv(
            self.folder / "tables" / f"{table}.csv", converters=converters, keep_default_na=False, na_values=""
        )


def standard_error(values: Any) -> float:
    """The thesis' (3.2): the population standard deviation over the root of the number of rounds."""
    values = np.asarray(values, float)
    return float(values.std() / np.sqrt(len(values))) if len(values) > 1 and np.isfinite(values).all() else np.nan


def means(rows: pd.DataFrame, column: str, value: str = "perplexity", statistic: Any = "mean") -> pd.DataFrame:
    """A row for each corpus and a column for each value of `column`, both in the order in which they first appear."""
    summary = rows.groupby(["corpus", column], sort=False)[value].agg(statistic).unstack()
    return summary.reindex(index=rows["corpus"].unique(), columns=rows[column].unique())


def chosen_by_validation(rows: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """In each round, the setting that did best on the validation fold."""
    return rows.loc[sorted(rows.groupby(["corpus", "model", "round", *keys])["valid_perplexity"].idxmin())]


def lowest(summary: pd.DataFrame) -> "pd.Series[str]":
    """For each corpus, the column that holds its lowest figure."""
    return summary.idxmin(axis=1).astype(str)


def percent_change(new: Any, old: Any) -> Any:
    return 100 * (new / old - 1)
