"""Paired-bootstrap intervals (thesis 3.9): every model is measured on the same resamples of the text."""

import math
from collections.abc import Sequence
from itertools import chain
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

    def each(self, measure: str, models: Sequence[Sequence[Scores]]) -> list[Floats]:
        """Each model's `perplexity` or `bits_per_character`, as the mean over its runs, such as seeds."""
        columns: list[Floats | Ints] = []
        for scores in chain.from_iterable(models):
            units = scores.by_sentence(scores.scored) if measure == "perplexity" else scores.characters
            assert units is not None
            columns += -scores.by_sentence(np.where(scores.scored, scores.log_probs, 0)), units
        totals = self._totals(columns)
        costs = totals[::2] / totals[1::2]  # In log10 for each unit: a row for each run, a column for each resample.
        figures = 10.0**costs if measure == "perplexity" else costs * math.log2(10)
        return [runs.mean(axis=0) for runs in np.split(figures, np.cumsum([len(runs) for runs in models])[:-1])]
