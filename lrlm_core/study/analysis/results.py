"""A study's record and tables, as pandas reads them."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from lrlm_core.study.csv_files import Row, from_text
from lrlm_core.study.running import paths

_TEXT_COLUMNS = "corpus", "model", "baseline", "winner", "examples"  # A name such as NA or 1 stays text.


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record: dict[str, Any] = json.loads((folder / paths.RECORD).read_bytes())
        self.config: dict[str, Any] = self.record["config"]
        self.fixed_splits: list[str] = self.record["fixed_splits"]  # The corpora that have one.
        self.files_read: list[str] = []

    def has(self, file: str) -> bool:
        return (self.folder / file).exists()

    def read(self, file: str) -> pd.DataFrame:
        """A CSV file, by its path within the results folder. An empty cell is missing, unless its column is of text."""
        self.files_read += [file] if file not in self.files_read else []
        converters = dict.fromkeys(_TEXT_COLUMNS, from_text)
        rows = pd.read_csv(self.folder / file, converters=converters, keep_default_na=False, na_values="")
        if "percent" in rows:  # Where no row has an interval, its columns are not written.
            rows = rows.reindex(columns=list(dict.fromkeys([*rows.columns, "low", "high"])))
        return rows.assign(**{name: rows[name].fillna("") for name in _TEXT_COLUMNS if name in rows})

    def rounds(self, table: str) -> pd.DataFrame:
        """`tables/TABLE.csv`, with the number of folds, on which intervals over rounds depend."""
        rows = self.read(f"{paths.TABLES}/{table}.csv")
        return rows.assign(folds=self.config["split"]["folds"])


def rows_of(frame: pd.DataFrame) -> list[Row]:
    """With a named index as columns, nothing for a missing value, and whole numbers without a point."""

    def plain(value: Any) -> Any:
        return None if pd.isna(value) else int(value) if isinstance(value, float) and value.is_integer() else value

    frame = frame.reset_index(drop=frame.index.names == [None])
    return [{str(name): plain(value) for name, value in row.items()} for row in frame.to_dict("records")]
