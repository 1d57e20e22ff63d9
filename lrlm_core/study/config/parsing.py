"""From what a user wrote to a valid config, or to a message that names each mistake."""

import difflib
import typing
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from lrlm_core._support.files import StrPath
from lrlm_core.errors import LrlmError
from lrlm_core.study.config.schema import STAGES, Config, Corpus, Source

PRESETS = yaml.safe_load(Path(__file__).with_name("presets.yaml").read_bytes())
_SWITCHES = {"true": True, "false": False}  # `--config` passes these as text.


def parse(given: Mapping[str, Any]) -> Config:
    """What `given` leaves out comes from its preset. Giving a stage's settings turns it on."""
    merged = dict(PRESETS.get(str(given.get("preset")), {}))
    for key, value in given.items():
        if key in STAGES:
            value = _SWITCHES.get(value.lower(), value) if isinstance(value, str) else value
            value = {"enabled": value} if isinstance(value, bool) else value
            value = {"enabled": True} | value if isinstance(value, dict) else value
        merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
    try:
        return Config.model_validate(merged)
    except ValidationError as error:
        problems = "".join(f"\n  {_describe(problem)}" for problem in error.errors())
        raise LrlmError(f"the config is not valid:{problems}") from None


def _describe(problem: Any) -> str:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(problem["loc"][-1]), _keys_at(problem["loc"][:-1]), 1)
        return f"{place}: there is no such key" + (f"; did you mean {close[0]}?" if close else "")
    message = problem["msg"].removeprefix("Value error, ")
    shown = "" if isinstance(problem["input"], dict | list) else f" (it is {problem['input']!r})"
    return f"{place}: {message}{shown}" if place else message


def _keys_at(place: Iterable[str | int]) -> list[str]:
    section: Any = Config
    for part in place:
        if isinstance(part, str):
            section = _section_in(section.model_fields[part].annotation)
    return [*section.model_fields, *(Source.model_fields if section is Corpus else ())]


def _section_in(annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section_in, typing.get_args(annotation))), None)


def check_file(path: StrPath) -> None:
    """Refuse a file that is not YAML, or that gives a key twice, of which YAML would silently keep the last."""
    try:
        nodes = [yaml.compose(Path(path).read_text(encoding="utf-8-sig"))]
    except UnicodeDecodeError:
        raise LrlmError(f"{path} is not UTF-8; save it as UTF-8") from None
    except yaml.YAMLError as error:
        raise LrlmError(f"{path} is not valid YAML (indent with spaces, and quote odd text): {error}") from None
    if not isinstance(nodes[0], yaml.MappingNode):
        raise LrlmError(f"{path} holds no settings; `lrlm init` writes a config to start from")
    seen = set()
    for node in nodes:
        if isinstance(node, yaml.MappingNode) and id(node) not in seen:
            keys = [key.value for key, _ in node.value]
            for index, (key, value) in enumerate(node.value):
                if key.value in keys[:index]:
                    raise LrlmError(f"{path}, line {key.start_mark.line + 1}: the key {key.value} is given twice")
                nodes.append(value)
        elif isinstance(node, yaml.SequenceNode) and id(node) not in seen:
            nodes += node.value
        seen.add(id(node))
