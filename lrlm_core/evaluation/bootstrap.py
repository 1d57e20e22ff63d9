"""Paired-bootstrap intervals (thesis 3.9): every model is measured on the same resamples of the text."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lrlm_core._support.arrays import Floats, Ints
from lrlm_core.evaluation.scores import Scores


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, figures: Floats) -> "Interval":
        """From a figure on the text itself followed by its resamples: the central 95% of those."""
        return cls(float(figures[0]), *np.quantile(figures[1:], [0.025, 0.975]).tolist())


class Bootstrap:
    """Resamples groups of sentences with replacement. Each result starts with the figure on the text itself."""

    def __init__(self, groups: Ints, resamples: int, seed: int) -> None:
        """`groups` labels each sentence: with its own number, or with its document's."""
        self._groups = np.unique(groups, return_inverse=True)[1]
        self._resamples, self._seed = resamples, seed

    def _totals(self, columns: Sequence[Floats | Ints]) -> Floats:
        sums = np.column_stack([np.bincount(self._groups, column) for column in columns])
        random = np.random.default_rng(self._seed)
        draws = (random.integers(len(sums), size=len(sums)) for _ in range(self._resamples))
        return np.array([sums.sum(axis=0), *(sums[draw].sum(axis=0) for draw in draws)]).T

    def _cost(self, runs: Sequence[Scores], units: Floats | Ints) -> Floats:
        costs = [-scores.by_sentence(np.where(scores.scored, scores.log_probs, 0)) for scores in runs]
        totals = self._totals([units, *costs])
        return totals[1:] / totals[0]

    def perplexity(self, runs: Sequence[Scores]) -> Floats:
        """The mean over runs, such as seeds, of the perplexity."""
        return (10.0 ** self._cost(runs, runs[0].by_sentence(runs[0].scored))).mean(axis=0)

    def bits_per_character(self, runs: Sequence[Scores]) -> Floats:
        assert runs[0].characters is not None
        return self._cost(runs, runs[0].characters).mean(axis=0) * math.log2(10)
