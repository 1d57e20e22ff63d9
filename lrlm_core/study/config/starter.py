"""The commented config that `lrlm init` and `lrlm choose` write."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml

from lrlm_core._support import files
from lrlm_core.errors import LrlmError
from lrlm_core.study.config import parsing
from lrlm_core.study.config.schema import Config
from lrlm_core.study.running.user_files import find_corpus
from lrlm_core.study.stages.choose.stage import MINUTES
from lrlm_core.text import raw, reading
from lrlm_core.text.reader import Reader

_MINUTES_LINE = re.compile(r"^choose: \{minutes: [^,}]*\}", re.MULTILINE)


def _has_paragraphs(paths: Sequence[str], reader: Reader) -> bool | None:
    found = [file for path in paths for file in find_corpus(path)]
    try:
        sample = [reading.read_file(file, reader.encoding) for file in found[:: len(found) // 50 + 1]]
    except LrlmError:  # The study will say why they cannot be read as they are.
        return None
    documents = reader.text_of(sample)
    return raw.looks_like_paragraphs(documents[:: len(documents) // 2000 + 1])


def _name_of(path: str) -> str:
    plain = re.split(r"[*?[]", path)[0] if not Path(path).expanduser().exists() else path
    return Path(plain).expanduser().resolve().name.partition(".")[0] or "corpus"


def _as_folder(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")[:100] or "study"


def _rendered(output: str, corpora: Mapping[str, Sequence[str]], minutes: float, options: dict[str, Any]) -> str:
    """`options` are written into each corpus."""
    reader = Reader(**{name: value for name, value in options.items() if name in Reader.names()})
    paragraphs = options.pop("split_sentences", None)
    listed = [
        (name, paths if paths[1:] else paths[0], _has_paragraphs(paths, reader) if paragraphs is None else paragraphs)
        for name, paths in corpora.items()
    ]
    environment = jinja2.Environment(
        trim_blocks=True, keep_trailing_newline=True, finalize=lambda value: json.dumps(value, ensure_ascii=False)
    )
    template = environment.from_string(Path(__file__).with_suffix(".yaml.jinja").read_text(encoding="utf-8"))
    return template.render(
        name=_as_folder(Path(output).stem),
        minutes=int(minutes) if float(minutes).is_integer() else minutes,
        options=options,
        corpora=listed or [("zul", "data/zulu.txt", False)],
    )


def write(output: str, paths: Sequence[str], **options: Any) -> None:
    """A config with a corpus for each path."""
    if Path(output).exists():
        raise LrlmError(f"{output} is already there; choose another name with -o")
    names = list(map(_name_of, paths))
    names = [f"{name}-{number}" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]
    corpora = {name: [path] for name, path in zip(names, paths, strict=True)}
    files.write_text(output, _rendered(output, corpora, MINUTES, options))


def write_for_choosing(output: str | None, paths: Sequence[str], minutes: float, **options: Any) -> tuple[str, Config]:
    """A config with one corpus, and its file. It replaces only one that is the same but for its minutes."""
    name = _name_of(os.path.commonpath(list(map(os.path.abspath, paths))) if paths[1:] else paths[0])
    output = output or f"{_as_folder(name)}.yaml"
    text = _rendered(output, {name: paths}, minutes, options)
    config = parsing.parse(yaml.safe_load(text))
    earlier = Path(output).read_text(encoding="utf-8", errors="replace") if Path(output).exists() else text
    if _MINUTES_LINE.sub("", earlier) != _MINUTES_LINE.sub("", text):
        raise LrlmError(
            f"{output} is already there, with other settings. Run it with `lrlm study --configfile {output}`, or "
            "choose another name with -o"
        )
    files.write_text(output, text)
    return output, config
