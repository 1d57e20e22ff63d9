"""Further families for the stages that compare families on subwords: by default, those on PyTorch."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from lrlm_core.families import TRAINABLE, declared
from lrlm_core.study.config.values import Count, Some, SubwordUnit, Threads
from lrlm_core.study.stages.base import Config, CorpusPlan, Stage
from lrlm_core.study.stages.families import Families


def _further_family(name: str) -> str:
    if name not in (further := [family for family in TRAINABLE if family not in ("ngram", "rnn", "pretrained")]):
        raise ValueError(f"choose from {', '.join(further)}")
    return name


class Neural(Stage):
    enabled: bool = False
    families: Some[Annotated[str, AfterValidator(_further_family)]] = ["ffnn", "lstm", "transformer"]
    units: Some[SubwordUnit] | None = None
    epochs: Annotated[Count, Field(le=10_000)] | None = None
    threads: Threads = 1

    requires = ("subwords",)

    def options(self, config: Config, family: str) -> dict[str, Any]:
        known = set(declared(family).settings.names())
        return config.settings_for(family, **self.model_dump(include={"epochs", "threads"} & known, exclude_none=True))

    def plan(self, corpus: CorpusPlan) -> Iterable[Path]:
        return corpus.config.of(Families).plan(corpus)
