"""What a stage of the study is. One class holds its settings, its runs, its tables, its statistics and its section.

Planning imports every stage, so `statistics` and `section` import pandas and matplotlib within themselves.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

lazy from pandas import DataFrame

from lrlm_core.study.config.schema import Config, Corpus
from lrlm_core.study.config.values import Section
from lrlm_core.study.running.plan import CorpusPlan
from lrlm_core.study.runs import Contender
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report

__all__ = ["Config", "Corpus", "CorpusPlan", "Stage"]


class Stage(Section):
    """Its fields are its settings, under its name in the config. `true` or `false` there turns it on or off."""

    enabled: bool = True

    has_key: ClassVar[bool] = True  # False for a stage with no settings, which follows from the others.
    requires: ClassVar[tuple[str, ...]] = ()  # The stages that must be on with it.

    def check(self, config: Config) -> None:
        """Raise ValueError if the stage's settings do not fit the rest of the config."""

    def further_corpora(self) -> Iterable[Corpus]:
        """Any that the stage's own settings give."""
        return ()

    def applies_to(self, corpus: CorpusPlan) -> bool:
        return corpus.settings in corpus.config.corpora

    def plan(self, corpus: CorpusPlan) -> Iterable[Path]:
        """Plan the stage's work on one corpus, and give the files that its target stands for."""
        return ()

    def contenders(self, corpus: CorpusPlan) -> Iterable[Contender]:
        """The stage's models that go on to the final evaluation."""
        return ()

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        """Means, intervals and all else that the section shows, by the name of their file in statistics/."""
        return {}

    @staticmethod
    def section(report: Report) -> None:
        """The stage's part of the report. This body becomes the notebook's cells, parted at each `# %%`.

        So it can use only `report` and what it imports itself, and it does not return early.
        """
