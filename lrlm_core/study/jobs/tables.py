"""From saved scores to each corpus' rows, from those to a table, and from the tables to their statistics."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lrlm_core._support import files
from lrlm_core._support.imports import resolve
from lrlm_core.study import csv_files
lazy from lrlm_core.study.analysis.results import Results, rows_of


def analyse(output: Path, analysis: str, arguments: Mapping[str, Any]) -> None:
    """`analysis` is a function, as `module:name`, that gives one corpus' rows of a table."""
    files.write_text(output, json.dumps(resolve(analysis)(**arguments)))


def join(output: Path, parts: Mapping[str, Path]) -> None:
    rows = [{"corpus": name} | row for name, file in parts.items() for row in json.loads(file.read_bytes())]
    csv_files.write(output, rows, ["corpus"])


def statistics(output: Path, record: Path, tables: Sequence[Path], stages: Mapping[str, str]) -> None:
    """Write each stage's statistics beside `output`, which lists them with the `tables` that they come from."""
    index = []
    for stage, address in stages.items():
        results = Results(record.parent)
        for name, frame in resolve(address).statistics(results).items():
            csv_files.write(output.with_name(f"{name}.csv"), rows_of(frame), ["corpus"])
            index.append({"table": f"{name}.csv", "stage": stage, "from": " ".join(results.files_read)})
    csv_files.write(output, index, ["table"])
