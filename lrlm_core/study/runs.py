"""What a stage asks to have trained."""

import json
import re
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from lrlm_core import families
from lrlm_core.model import Settings
from lrlm_core.study.jobs.sources import UserFile
from lrlm_core.study.jobs.training import Recipe
from lrlm_core.text.vocabulary import VocabularySettings
lazy from lrlm_core.study.config.schema import Config


class Run:
    """One family, trained in each round of a corpus at one or more settings, which share a job and a vocabulary."""

    def __init__(
        self,
        family: str,
        *grid: dict[str, Any],
        unit: str = "word",
        variant: str = "strip",
        fraction: float = 1.0,
        rounds: int | None = None,
        start_from: Path | None = None,
        unknown_words: dict[str, Any] | None = None,
        word_list: UserFile | None = None,
        inputs: Sequence[UserFile] = (),
        mixes_across_units: bool = False,
    ) -> None:
        """`grid` holds the family's options. `rounds` is the most to run, and `fraction` a share of the text."""
        self.family, self.unit, self.variant, self.fraction, self.rounds = family, unit, variant, fraction, rounds
        self.start_from, self._unknown_words, self._word_list = start_from, unknown_words, word_list
        self._inputs, self._mixes_across_units = list(inputs), mixes_across_units
        self.settings: list[Settings] = list(map(families.declared(family).settings.from_mapping, grid))
        names = [entry.name for entry in fields(self.settings[0]) if entry.metadata["in_study"]]
        self.grid = [{name: getattr(settings, name) for name in names} for settings in self.settings]  # With defaults.

    def recipe(self, config: Config) -> Recipe:
        rule = config.unknown_words.model_dump() if self._unknown_words is None else self._unknown_words
        units = vars(VocabularySettings(self.unit, **rule if self.unit == "word" else {}))
        return Recipe(
            family=families.TRAINABLE[self.family],
            units=units,
            word_list=self._word_list,
            inputs=self._inputs,
            mixes_across_units=self._mixes_across_units,
        )

    def folder(self, config: Config) -> str:
        """A readable name, and a digest that tells the run from every other of its family."""
        defaults = {entry.name: entry.default for entry in fields(self.settings[0])}
        shared = [(name, value) for name, value in self.grid[0].items() if all(row[name] == value for row in self.grid)]
        parts = [f"{name}{value}" for name, value in shared if value != defaults[name] and name != "threads"]
        readable = "-".join([*parts, self.unit, self.variant, f"share{self.fraction}"])
        whole = json.dumps([self.grid, self.recipe(config), self.variant, self.fraction, str(self.start_from)])
        return f"{re.sub('[^A-Za-z0-9.-]', '', readable)[-100:]}-{xxhash.xxh32_hexdigest(whole.encode())}"


class Contender(NamedTuple):
    """A model that goes on to the final evaluation: the best of some runs, or one whose scores a job gives.

    Stages that give the same name pool their runs.
    """

    name: str
    runs: list[Run]
    scores: Path | None = None
    mixes: bool = True  # Whether it joins the mixture of its unit.
    is_external: bool = False  # Whether the scores are another tool's, with no model beside them.
