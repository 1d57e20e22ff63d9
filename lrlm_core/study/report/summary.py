"""A study's findings, main tables and a few figures, in a form to commit. It holds no text from the corpora."""

import json
import shutil
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lrlm_core._support import files
from lrlm_core._support.imports import resolve
from lrlm_core.errors import LrlmError
from lrlm_core.study import csv_files
from lrlm_core.study.running import paths
lazy from lrlm_core.study.analysis.results import rows_of
lazy from lrlm_core.study.report import markdown
lazy from lrlm_core.study.report.report import Outline

_CODE = "Snakefile", "lrlm_core", "rules", "studies", "workflow"


def _short(value: Any) -> Any:
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _commit(workflow: Path) -> str | None:
    if not (workflow / ".git").exists():
        return None

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", "-C", workflow, *arguments], text=True).strip()

    return git("rev-parse", "HEAD") + (", with changes" if git("status", "--porcelain", "--", *_CODE) else "")


def _make_room(folder: Path, names: list[str], aside: Path) -> None:
    """Remove an earlier summary's files, unless one was edited. Any other file is its user's."""
    if not any(folder.glob("*")):
        return
    try:
        listed = json.loads((folder / paths.RECORD).read_bytes())["summary"]
    except FileNotFoundError, ValueError, LookupError:
        raise LrlmError(f"{folder} holds files that are not a study's summary; move them first") from None
    has_checksums = isinstance(listed, dict)  # Those of lrlm 0.1 list names alone, and not their README.
    earlier = [file for file in folder.iterdir() if file.name in (listed if has_checksums else [*listed, "README.md"])]
    for file in folder.iterdir():
        if file in earlier and has_checksums and files.checksum(file) != listed[file.name]:
            raise LrlmError(f"{file} was edited since the summary wrote it; rename or remove it, and ask again")
        if file not in earlier and file.name in names:
            raise LrlmError(f"{file} is not the summary's, and is in the way of its own; rename it, and ask again")
    for file in earlier:
        if has_checksums:
            file.unlink()
        else:
            aside.mkdir(parents=True, exist_ok=True)
            shutil.move(file, aside / file.name)


def write(output: Path, folder: str, record: Path, statistics: Path, stages: Mapping[str, str], workflow: str) -> None:
    """Write the summary of the `statistics` into `folder`. `output` only marks that it was done."""
    outline, draft = Outline(record.parent), output.with_name("draft")
    for address in stages.values():
        resolve(address).section(outline)
    draft.mkdir()
    for name, frame in outline.published_tables.items():
        csv_files.write(draft / name, [{key: _short(value) for key, value in row.items()} for row in rows_of(frame)])
    for name, (_, drawing) in outline.published_figures.items():
        drawing.savefig(draft / name, dpi=110)
    made = outline.record | {"commit": _commit(Path(workflow))}
    markdown.write(draft / "README.md", Path(__file__).with_suffix(".md.jinja"), record=made, outline=outline)
    checksums = {file.name: files.checksum(file) for file in sorted(draft.iterdir())}
    target = Path(folder)
    _make_room(target, list(checksums), record.parent / paths.SET_ASIDE / time.strftime("%Y-%m-%d-%H%M%S-summary"))
    target.mkdir(parents=True, exist_ok=True)
    text = json.dumps(made | {"summary": checksums}, indent=1, ensure_ascii=False)
    files.write_text(target / paths.RECORD, f"{text}\n")
    for name in checksums:
        shutil.move(draft / name, target / name)
    output.touch()
