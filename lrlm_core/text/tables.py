"""Taking the text out of tables and transcripts: TSV, CSV, JSON Lines and Kaldi's `text`."""

import csv
import io
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from lrlm_core.errors import LrlmError
from lrlm_core.text.reading import Document, lines_of

WHOLE_LINES = "none"  # As a column: the file is not a table, whatever it looks like.

_TEXT_HEADINGS = "text", "sentence", "transcript", "transcription", "content", "body"
_DELIMITERS = "\t,;|"
_START = 1 << 16  # Characters from which a file's kind is told.
_HEADER_WITHIN = 20  # Rows. A title and notes may stand above it.
_UTTERANCE_ID = re.compile(
    r"(?=.*\d)(?:\w[\w.:+-]*[^\W\d][\w.:+-]*|[^\W\d][\w.:+-]*|\d+(?:[_-]\d+)+|0\d{2,})(?<![.:])", re.ASCII
)
_BETWEEN_RECORDS = r"(?:\s++|(?:#|//|```)[^\r\n]*+)*+"  # Comments, and the fences of a block that was pasted.
_ESCAPE = f"If it is not a table, say so with `--column {WHOLE_LINES}`"

Rows = list[list[str]]


class Table(NamedTuple):
    kind: str
    headings: list[str] | None
    rows: Rows


def _key(heading: str) -> str:
    return " ".join(heading.strip(' "').casefold().split())


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield (
                f"{prefix}{name}",
                " ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value),
            )


def _json(document: Document, start: str) -> Table | None:
    if not re.match(rf'{_BETWEEN_RECORDS}(\[\s*)?\{{\s*"', start):
        return None
    records: list[dict[str, str]] = []
    decoder, space = json.JSONDecoder(), re.compile(_BETWEEN_RECORDS)
    place, text = 0, document.text
    while (place := space.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, place = decoder.raw_decode(text, place)
        except (json.JSONDecodeError, RecursionError) as error:
            line = getattr(error, "lineno", text.count("\n", 0, place) + 1)
            raise LrlmError(f"{document.name}, line {line}: this is not valid JSON. {_ESCAPE}") from None
        records += (
            dict(_flattened(each)) for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)
        )
    headings = list(dict.fromkeys(name for record in records for name in record))
    # An escape may stand for half of a character, which is not text.
    rows = [[record.get(name, "").encode(errors="replace").decode() for name in headings] for record in records]
    return Table("in JSON", headings, rows)


def _kaldi(document: Document, lines: list[str], forced: bool) -> Table | None:
    """Each line starts with an id of its own, and the ids are unlike the other words."""
    fields = [line.split() for line in lines]
    ids, words = [own[0] for own in fields], [word for own in fields for word in own[1:]]
    named = re.search(r"(^|[/:])text(\.gz)?$", document.name)
    if not words or len(set(ids)) < len(ids):
        return None
    like_ids = (
        all(map(_UTTERANCE_ID.fullmatch, ids)) and sum(map(bool, map(_UTTERANCE_ID.fullmatch, words))) < len(words) / 2
    )
    numbered = all(any(map(str.isdigit, first)) for first in ids)
    if not ((like_ids and (len(ids) > 1 or named)) or (numbered and (named or forced))):
        return None
    rows = (line.split(None, 1) for line in lines_of(document.text))
    return Table("in Kaldi's layout", ["id", "text"], [[*row, ""][:2] for row in rows if row])


def _header_place(rows: Rows, wanted: set[str]) -> int | None:
    for place, row in enumerate(rows[:_HEADER_WITHIN]):
        if wanted.intersection(map(_key, row)) and all(len(cell) <= 60 and len(cell.split()) <= 5 for cell in row):
            return place
    return None


def _width(row: list[str]) -> int:
    return max((place for place, cell in enumerate(row, 1) if cell.strip()), default=0)


def _delimiter(lines: list[str], suffix: str, wanted: set[str]) -> str | None:
    """The one that gives a header with a text column, or else the same number of cells in nearly every line."""
    even = []
    for delimiter in _DELIMITERS:
        rows = [line.strip(" ").split(delimiter) for line in lines]
        header = _header_place([row if len(row) > 1 else [] for row in rows], wanted)
        # In prose, a comma has a space after it.
        if header is not None and (suffix or delimiter == "\t" or f"{delimiter} " not in lines[header]):
            below = rows[header + 1 :]
            if suffix or sum(len(row) > 1 for row in below) > len(below) / 10:
                return delimiter
        if delimiter == "\t":
            rows = [line.strip().split("\t") for line in lines]
        elif suffix:
            rows = list(csv.reader(lines, delimiter=delimiter))
        elif any(f"{delimiter} " in line for line in lines[:1]) or not _has_machine_column(rows):
            continue
        width, count = Counter(map(len, rows)).most_common(1)[0]
        if width > 1 and count >= (len(rows) * 0.3 if suffix else max(2, len(rows) * 0.9)):
            even.append((delimiter == "\t", count, delimiter))
    return max(even)[2] if even else None


def _has_machine_column(rows: Rows) -> bool:
    """Whether the first cell of nearly every row is an id, a number or a file's name."""
    return sum(bool(re.fullmatch(r"\S*\d\S*", row[0])) for row in rows) >= max(2, 0.9 * (len(rows) - 1))


def _cells(document: Document, delimiter: str) -> Rows:
    """Spreadsheets quote cells that hold line ends. Common Voice quotes nothing, and its quotes need not balance."""
    plain = [line.split(delimiter) for line in lines_of(document.text) if line.strip()]
    width, count = Counter(map(len, plain)).most_common(1)[0]
    one_row_a_line = delimiter in "\t|" and width > 1 and all(len(row) == width for row in plain[len(plain) - count :])
    reader = csv.reader(
        io.StringIO(document.text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=delimiter == ","
    )
    try:
        quoted = [row for row in reader if row and (len(row) > 1 or row[0].strip())]
    except csv.Error as error:
        if one_row_a_line or (delimiter in "\t|" and all(len(row) > 1 for row in plain[_HEADER_WITHIN:] or plain[1:])):
            return plain
        raise LrlmError(f"{document.name}, line {reader.line_num}: a cell's quotes do not balance ({error})") from None
    return plain if one_row_a_line and len(quoted) != len(plain) else quoted


def _looks_like_header(row: list[str], rest: Rows) -> bool:
    short = all(len(cell.split()) <= 3 and len(cell) <= 40 and not re.search(r"^\W*\d|[.!?]\s*$", cell) for cell in row)
    below = rest[0] if rest else row
    return (
        short
        and any(len(cell.split()) > 3 or len(cell) > 40 or re.search(r"\d", cell) for cell in below)
        and not any(
            re.search(r"\d", cell) and re.search(r"\d", other) for cell, other in zip(row[:1], below, strict=False)
        )
    )


def _delimited(document: Document, lines: list[str], column: str | None) -> Table | None:
    found = re.search(r"\.([ct]sv)(\.gz)?$", document.name.lower())
    suffix, wanted = (
        found[1] if found else "",
        {*_TEXT_HEADINGS, *([_key(column)] if column and not column.isdecimal() else ())},
    )
    delimiter = _delimiter(lines, suffix, wanted)
    if delimiter is None and not suffix:
        return None
    rows = [row for row in _cells(document, delimiter or "\t") if _width(row)]
    place = _header_place(rows, wanted)
    if place is not None and _width(rows[place]) == 1 and delimiter:  # A title may be a text column's name too.
        later = _header_place([[] if _width(row) == 1 else row for row in rows[:_HEADER_WITHIN]], wanted)
        place = place if later is None else later
    if place is None:
        usual = Counter(map(_width, rows)).most_common(1)[0][0] if rows else 0
        first = next((place for place, row in enumerate(rows[:_HEADER_WITHIN]) if _width(row) >= usual), 0)
        if usual < 2 or not _looks_like_header(rows[first], rows[first + 1 :]):
            return Table("a table", None, rows[first:] if usual > 1 else rows)
        place = first
    headings = rows[place]
    for number, row in enumerate(rows[place + 1 :], 1):
        if _width(row) > len(headings):
            raise LrlmError(
                f"{document.name}: row {number} under the header has {_width(row)} cells, and the header has "
                f"{len(headings)}. Put quotes around a cell that holds {delimiter!r}"
            )
    return Table(
        "a table", [heading.strip() for heading in headings], [row for row in rows[place + 1 :] if row != headings]
    )


def find(document: Document, column: str | None = None) -> Table | None:
    """The table that a file holds, if it holds one."""
    start = document.text[:_START]
    lines = [line for line in lines_of(start)[: -1 if len(document.text) > _START else None] if line.strip()][:200]
    if not (lines := lines or [line for line in [start] if line.strip()]) or (column and _key(column) == WHOLE_LINES):
        return None
    csv.field_size_limit(sys.maxsize)
    return (
        _json(document, start)
        or _delimited(document, lines, column)
        or _kaldi(document, lines, column in ("2", "text"))
    )


def may_be_table(start: Document) -> bool:
    """From the first lines of a stream, which may stop within a row."""
    try:
        return find(start) is not None
    except LrlmError:
        return True


def _is_wordy(cells: list[str]) -> bool:
    """Whether cells are phrases, in a script with or without spaces, as opposed to names, labels and addresses."""
    phrases = sum(cell.strip().count(" ") > 0 or (len(cell) > 5 and min(cell[:5]) >= "\u0e00") for cell in cells)
    return phrases > len(cells) / 2 and sum(map(str.isalpha, "".join(cells))) > len("".join(cells)) / 3


def choose(table: Table, column: str | None, name: str) -> int:
    """The place of the column that was asked for or, with none, of the one that is plainly the text."""
    width = len(table.headings) if table.headings else max(map(_width, table.rows), default=1)
    keys = list(map(_key, table.headings or ()))
    listed = ", ".join(table.headings) if table.headings else f"1 to {width}"
    if column is not None:
        if keys.count(_key(column)) == 1:
            return keys.index(_key(column))
        if column.isdecimal() and 1 <= int(column) <= width:
            return int(column) - 1
        if width > 1 or table.headings:
            problem = "several columns called" if _key(column) in keys else "no column"
            raise LrlmError(f"{name} has {problem} {column!r}; its columns are {listed}. A number also names one")
    places = [place for place, key in enumerate(keys) if key in _TEXT_HEADINGS]
    sample = table.rows[:: len(table.rows) // 200 + 1]
    places = places or [
        place
        for place in range(width)
        if width == 1 or _is_wordy([row[place][:200] for row in sample if place < len(row)])
    ]
    if len(places) != 1:
        raise LrlmError(
            f"{name} is a table, with the columns {listed}. Name the one that holds the text with --column, or with "
            f"`column` in a study's config. {_ESCAPE}"
        )
    return places[0]
