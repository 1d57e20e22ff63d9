"""The entries of `models:` in a config, and the models that each stands for."""

import difflib
import math
import re
from collections.abc import Iterator
from dataclasses import fields
from itertools import product
from typing import Any, NamedTuple, Self

from pydantic import ConfigDict, model_validator

from lrlm_core import families
from lrlm_core._support import limits
from lrlm_core._support.settings import field_name
from lrlm_core.study.config.values import Name, Section, Some, as_number, listed
from lrlm_core.text.vocabulary import VocabularySettings

_WORD_LIST = "vocabulary"
_MOST_POINTS = 1000


class Point(NamedTuple):
    """One model of a grid."""

    name: str
    options: dict[str, Any]  # The family's own.
    units: dict[str, Any]  # Those of `VocabularySettings`.
    word_list: str | None


def _coerced(value: Any, kind: type) -> Any:
    """YAML reads 1e-3 as text and 1 as a number, whatever the option wants."""
    if kind in (int, float) and not isinstance(value, bool):
        return as_number(value)
    if kind is bool and isinstance(value, str):
        return {"true": True, "false": False}.get(value.lower(), value)
    return str(value) if kind is str and type(value) in (int, float) else value


def _label(option: str, value: Any) -> str:
    """A value that is a word speaks for itself."""
    is_word = isinstance(value, str) and (value[:1].isalpha() or "/" in value)
    return re.sub(r"[^\w.-]+", "", value.rstrip("/").rpartition("/")[2] if is_word else f"{option}{value}")


class Entry(Section):
    """Either a `family` with any of its options, where a list is a grid, or a `name` with another tool's `scores`."""

    model_config = ConfigDict(extra="allow")

    name: Name | None = None
    family: str | None = None
    scores: str | None = None
    corpora: Some[str] | None = None  # By default, all.

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.family is None) == (self.scores is None):
            raise ValueError("give either a family, or a name and scores")
        if self.scores is not None and (self.model_extra or not self.name):
            raise ValueError("another tool's scores take a name, corpora, and nothing else")
        list(self.points())
        return self

    def _grid(self, family: str) -> dict[str, list[Any]]:
        rules = {
            entry.name: entry.metadata
            for kind in (families.declared(family).settings, VocabularySettings)
            for entry in fields(kind)
        }
        rules[_WORD_LIST] = {"kind": str, "in_study": True}  # type: ignore[assignment]
        grid = {}
        for written, values in (self.model_extra or {}).items():
            if (option := field_name(written)) not in rules:
                close = difflib.get_close_matches(option, [*rules, *type(self).model_fields], 1)
                hint = f"did you mean {close[0]}?" if close else f"its options are {', '.join(rules)}"
                raise ValueError(f"{family} has no option {written}; {hint}")
            if not rules[option]["in_study"]:
                raise ValueError(
                    f"{option} has no place in a study, which goes on from its last finished job by itself"
                )
            if not listed(values) or any(isinstance(value, list | dict) for value in listed(values)):
                raise ValueError(f"{option} needs a value, or a list of values")
            grid[option] = list(dict.fromkeys(_coerced(value, rules[option]["kind"]) for value in listed(values)))
        limits.require_at_most(math.prod(map(len, grid.values())), _MOST_POINTS, "the number of models in the grid")
        return dict(sorted(grid.items(), key=lambda item: (item[0] != "unit", item[0])))

    def points(self) -> Iterator[Point]:
        """A named entry's models are told apart by the options that vary, and the others' by all that are given."""
        if self.family is None:
            return
        grid = self._grid(self.family)
        for values in product(*grid.values()):
            options = dict(zip(grid, values, strict=True))
            labels = [_label(*pair) for pair in options.items() if not self.name or len(grid[pair[0]]) > 1]
            name = "-".join([self.name, *labels] if self.name else [self.family, *(labels or ["default"])])
            word_list, units = options.pop(_WORD_LIST, None), VocabularySettings.take(options)
            units["unit"] = families.declared(self.family).units(units, bool(word_list)).unit
            if units["unit"] != "word" and word_list:
                raise ValueError("a fixed vocabulary needs the unit `word`")
            families.declared(self.family).settings.from_mapping(options)
            yield Point(name, options, units, word_list)
