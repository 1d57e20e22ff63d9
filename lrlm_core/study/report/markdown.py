"""Markdown pages in which users' text stays text."""

from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from lrlm_core._support import files


def _escaped(value: Any) -> str:
    if isinstance(value, Markup):  # Marked with the filter `safe`.
        return value
    return "".join(f"\\{c}" if c in "\\`*_[]<>|&$~#!" else c for c in " ".join(str(value).split()))


def write(output: Path, template: Path, **values: Any) -> None:
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, finalize=_escaped)
    files.write_text(output, environment.from_string(template.read_text(encoding="utf-8")).render(**values))
