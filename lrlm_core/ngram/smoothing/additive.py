"""Additive smoothing: (c + δ) / (total + δ V), in the longest context there is."""

from collections.abc import Iterator

from lrlm_core.ngram.smoothing.base import Estimate, Evidence, discounted, only_longest


def additive(evidence: Evidence, delta: float = 1.0) -> Iterator[Estimate]:
    for index, level in enumerate(evidence.levels):
        yield only_longest(evidence, index, discounted(level, level.counts, [0], delta * evidence.outcomes))
