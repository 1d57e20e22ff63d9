"""What each model took to train, and to answer a key. It is kept apart from the other tables, which repeat exactly."""

from collections.abc import Iterator
from pathlib import Path

from lrlm_core.study.analysis.rounds import timings
from lrlm_core.study.stages.base import CorpusPlan, Stage


class Timings(Stage):
    has_key = False

    def applies_to(self, corpus: CorpusPlan) -> bool:
        return bool(corpus.trained or corpus.timed)

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        yield corpus.table("timings", timings, scores=sorted(corpus.trained, key=str), timed=corpus.timed)
