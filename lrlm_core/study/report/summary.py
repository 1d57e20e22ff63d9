"""A study's findings, main tables and a few figures, in a form to commit. It holds no text from the corpora."""

import io
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from lrlm_core._support import files
from lrlm_core.errors import LrlmError
from lrlm_core.study.analysis.over_rounds import Comparison, compare
from lrlm_core.study.analysis.results import Results, chosen_by_validation
from lrlm_core.study.report import csv_files, figures, markdown, sections
from lrlm_core.study.report.blocks import Figure
from lrlm_core.study.report.csv_files import Row

_BITS = "bits_per_character"
_COPIED = "corpora", "final", "differences", "keyboard"
_COMPARED = {
    "ngram": Comparison("order", "previous"),
    "smoothing": Comparison("smoothing", "best", ("fraction",)),
    "rnn": Comparison("hidden", "previous"),
    "depth": Comparison("depth", "best"),
    "recipes": Comparison("recipe", "first"),
    "punctuation": Comparison("variant", "first", ("hidden",)),
    "mixtures": Comparison("model", "best"),
    "data_size": Comparison("fraction", "best", ("model",)),
    "subwords": Comparison("unit", "first", ("model",), _BITS),
    "families": Comparison("model", "first", (), _BITS),
    "learning_curves": Comparison("model", "first", ("fraction",), _BITS),
    "transfer": Comparison("pretrained", "first", ("model", "fraction"), _BITS),
}
_FIGURES = "against_ngram", "rnn_size", "recipes", "learning_curves"
_CODE = "Snakefile", "lrlm_core", "rules", "studies", "workflow"


def _by_round(results: Results, table: str) -> pd.DataFrame:
    """The table with one row for each round and compared value."""
    rows = results[table]
    if table == "recipes":
        return rows.fillna({"recipe": "5-gram"})
    if table == "punctuation":
        kept = rows[rows["variant"] == "keep"]
        words_only = kept.assign(variant="keep, words only", perplexity=kept["words_only_perplexity"])
        return pd.concat((rows, words_only))
    if table == "subwords":
        return chosen_by_validation(rows, "unit")
    if table == "transfer":
        return chosen_by_validation(rows.fillna({"pretrained": False}), "fraction", "pretrained")
    return rows


def _tables(results: Results) -> Iterator[tuple[str, list[Row]]]:
    for table in filter(results.__contains__, (*_COPIED, *_COMPARED)):
        rows: Any = (
            results[table].to_dict("records")
            if table in _COPIED
            else compare(_by_round(results, table), _COMPARED[table])
        )
        yield f"{table}.csv", [{name: _short(value) for name, value in row.items()} for row in rows]


def _short(value: Any) -> Any:
    if not isinstance(value, float):
        return value
    return None if pd.isna(value) else int(value) if value.is_integer() else float(f"{value:.6g}")


def _commit(workflow: Path) -> str | None:
    if not (workflow / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", "-C", workflow, *arguments], text=True).strip()

    return git("rev-parse", "HEAD") + (", with changes" if git("status", "--porcelain", "--", *_CODE) else "")


def _earlier_files(folder: Path) -> list[Path]:
    """What an earlier summary wrote here. Any other file is its user's."""
    if not any(folder.glob("*")):
        return []
    try:
        listed = json.loads((folder / "record.json").read_bytes())["summary"]
    except (FileNotFoundError, ValueError, LookupError):
        raise LrlmError(f"{folder} holds files that are not a study's summary; move them first") from None
    return [file for file in folder.iterdir() if file.name in listed]


def write(folder: Path, study: Path, workflow: Path) -> None:
    results, earlier = Results(study), _earlier_files(folder)
    built, tables = sections.build(results), dict(_tables(results))
    blocks = (block for section in built.values() for block in section.blocks)
    drawn = {f"{block.name}.png": block for block in blocks if isinstance(block, Figure) and block.name in _FIGURES}
    record = results.record | {"commit": _commit(workflow), "summary": [*tables, *drawn]}
    folder.mkdir(parents=True, exist_ok=True)
    for file in earlier:
        file.unlink()
    files.write_text(folder / "record.json", json.dumps(record, indent=1, ensure_ascii=False) + "\n")
    for name, rows in tables.items():
        csv_files.write(folder / name, rows)
    figures.set_style()
    for name, block in drawn.items():
        block.draw().savefig(image := io.BytesIO(), format="png", dpi=110)
        with files.replacing(folder / name) as stream:
            stream.write(image.getvalue())
    template = Path(__file__).with_suffix(".md.jinja")
    markdown.write(folder / "README.md", template, record=record, sections=built, tables=tables, figures=drawn)
