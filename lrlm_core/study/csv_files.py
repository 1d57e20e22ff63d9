"""Tidy CSV in which text stays text when a spreadsheet opens it."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lrlm_core._support import files
from lrlm_core._support.files import StrPath

Row = dict[str, Any]

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run. `from_text` undoes it."""
    if isinstance(value, float):
        return None if math.isnan(value) else float(f"{value:.8g}")
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def from_text(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write(path: StrPath, rows: Sequence[Mapping[str, Any]], first_columns: Sequence[str] = ()) -> None:
    """Columns come in the order in which they first appear; one that no row fills is left out."""
    columns = dict.fromkeys([*first_columns, *(name for row in rows for name in row)])
    filled = [name for name in columns if name in first_columns or any(row.get(name) is not None for row in rows)]
    write_lines(path, [filled, *([row.get(name) for name in filled] for row in rows)])


def write_lines(path: StrPath, lines: Iterable[Iterable[Any]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(as_text, line) for line in lines)
    files.write_text(path, text.getvalue())
