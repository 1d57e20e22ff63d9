"""`lrlm init`: a commented config to start from."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import jinja2

from lrlm_core._support import files
from lrlm_core.errors import LrlmError
from lrlm_core.study.running.user_files import find_corpus
from lrlm_core.text import reading, sentences

_ENOUGH_DOCUMENTS = 30  # For ten folds and an evaluation set of several documents each.


def _has_paragraphs(path: str) -> bool | None:
    """None where the files cannot be read as they are; the study will then say why."""
    files = find_corpus(path)
    try:
        texts = [reading.read_file(file).text for file in files[:: len(files) // 50 + 1]]
    except LrlmError:
        return None
    return sentences.looks_like_paragraphs([line for text in texts for line in reading.lines_of(text)])


def write(output: str, paths: Sequence[str]) -> None:
    if Path(output).exists():
        raise LrlmError(f"{output} is already there; choose another name with -o")
    names = [Path(path).resolve().name.partition(".")[0] or "corpus" for path in paths]
    names = [f"{name}-{number}" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]
    corpora = [
        (name, path, _has_paragraphs(path), len(find_corpus(path)) >= _ENOUGH_DOCUMENTS)
        for name, path in zip(names, paths, strict=True)
    ]
    environment = jinja2.Environment(
        trim_blocks=True, keep_trailing_newline=True, finalize=lambda value: json.dumps(value, ensure_ascii=False)
    )
    template = environment.from_string(Path(__file__).with_suffix(".yaml.jinja").read_text(encoding="utf-8"))
    name = re.sub(r"\W+", "-", Path(output).stem).strip("-") or "study"
    files.write_text(output, template.render(name=name, corpora=corpora or [("zul", "data/zulu.txt", False, False)]))
