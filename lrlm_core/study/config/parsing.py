"""From what a user wrote to a valid config, or to a message that names each mistake."""

import difflib
import typing
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, Field, ValidationError, create_model

from lrlm_core._support.imports import resolve
from lrlm_core.errors import LrlmError
from lrlm_core.study.config.schema import Config, Corpus, Source
from lrlm_core.study.stages import STAGES

PRESETS = yaml.safe_load(Path(__file__).with_name("presets.yaml").read_bytes())
_SWITCHES = {"true": True, "false": False}  # `--config` passes these as text.


def _switched(value: Any) -> Any:
    """A stage's settings from any way of writing them. Giving settings turns it on."""
    value = _SWITCHES.get(value.lower(), value) if isinstance(value, str) else value
    if isinstance(value, bool):
        return {"enabled": value}
    return {"enabled": True} | value if isinstance(value, dict) else value


def parse(given: Mapping[str, Any]) -> Config:
    """What `given` leaves out comes from its preset."""
    stages = {name: kind for name, address in STAGES.items() if (kind := resolve(address)).has_key}
    if (preset := str(given.get("preset", "thesis"))) not in PRESETS:
        raise LrlmError(f"the config is not valid:\n  preset: choose from {', '.join(PRESETS)} (it is {preset!r})")
    merged = dict(PRESETS[preset])
    if only := merged.pop("only", None):
        merged |= {name: {"enabled": False} for name in stages if name not in only}
    for key, value in given.items():
        value = _switched(value) if key in stages else value
        merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
    keys: dict[str, Any] = {name: (kind, Field(default_factory=kind)) for name, kind in stages.items()}
    schema = create_model("Config", __base__=Config, **keys)
    try:
        return schema.model_validate(merged)
    except ValidationError as error:
        problems = "".join(f"\n  {_describe(schema, problem)}" for problem in error.errors())
        raise LrlmError(f"the config is not valid:{problems}") from None


def _describe(schema: type[Config], problem: Any) -> str:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    place = place.replace(".entries[", "[")  # A stage that is written as a list keeps it under this key.
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(problem["loc"][-1]), _keys_at(schema, problem["loc"][:-1]), 1)
        return f"{place}: there is no such key" + (f"; did you mean {close[0]}?" if close else "")
    if problem["type"] == "string_type" and isinstance(problem["input"], bool):
        return f'{place}: YAML reads no, yes, off and on as true or false; put it in quotes, as in "no"'
    if problem["type"] == "int_parsing":
        return f"{place}: write a whole number with digits alone, as in 100000 (it is {problem['input']!r})"
    message = problem["msg"].removeprefix("Value error, ")
    shown = "" if isinstance(problem["input"], dict | list) else f" (it is {problem['input']!r})"
    return f"{place}: {message}{shown}" if place else message


def _keys_at(schema: type[Config], place: Iterable[str | int]) -> list[str]:
    section: Any = schema
    for part in place:
        if isinstance(part, str):
            section = _section_in(section.model_fields[part].annotation)
    return [*section.model_fields, *(Source.model_fields if section is Corpus else ())]


def _section_in(annotation: Any) -> Any:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section_in, typing.get_args(annotation))), None)
