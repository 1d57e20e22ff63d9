"""`lrlm init`: a commented config to start from."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from lrlm_core._support import files
from lrlm_core.errors import LrlmError
from lrlm_core.study.running.user_files import find_corpus
from lrlm_core.text import raw, reading
from lrlm_core.text.reader import Reader

_ENOUGH_DOCUMENTS = 30  # For ten folds and an evaluation set of several documents each.


def _inspect(path: str, reader: Reader) -> tuple[bool | None, bool]:
    """Whether a corpus' lines are paragraphs, and whether it has enough documents to be split by them."""
    found = find_corpus(path)
    try:
        sample = [reading.read_file(file, reader.encoding) for file in found[:: len(found) // 50 + 1]]
    except LrlmError:  # The study will say why they cannot be read as they are.
        return None, len(found) >= _ENOUGH_DOCUMENTS
    documents = reader.text_of(sample)
    paragraphs = raw.looks_like_paragraphs(documents[:: len(documents) // 2000 + 1])
    return paragraphs, max(len(found), len(documents)) >= _ENOUGH_DOCUMENTS


def write(output: str, paths: Sequence[str], **options: Any) -> None:
    """`options` are those of reading, and are written into each corpus."""
    if Path(output).exists():
        raise LrlmError(f"{output} is already there; choose another name with -o")
    names = [Path(path).resolve().name.partition(".")[0] or "corpus" for path in paths]
    names = [f"{name}-{number}" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]
    reader = Reader(**options)
    corpora = [(name, path, *_inspect(path, reader)) for name, path in zip(names, paths, strict=True)]
    environment = jinja2.Environment(
        trim_blocks=True, keep_trailing_newline=True, finalize=lambda value: json.dumps(value, ensure_ascii=False)
    )
    template = environment.from_string(Path(__file__).with_suffix(".yaml.jinja").read_text(encoding="utf-8"))
    name = re.sub(r"\W+", "-", Path(output).stem).strip("-") or "study"
    files.write_text(
        output, template.render(name=name, options=options, corpora=corpora or [("zul", "data/zulu.txt", False, False)])
    )
