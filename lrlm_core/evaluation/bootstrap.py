"""Paired-bootstrap intervals (thesis 3.9): every model is measured on the same resamples of the text."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtri, stdtrit

from lrlm_core._support.arrays import Floats, Ints
from lrlm_core.evaluation.scores import Scores
from lrlm_core.text.splits import effective_count

FEWEST_SENTENCES = 20
FEWEST_GROUPS = 5  # Of equal size, or as many unequal ones as are worth that.


class Interval(NamedTuple):
    """At 95%. Its ends are not numbers where the text is too little to give them."""

    value: float
    low: float
    high: float


class Bootstrap:
    """Resamples groups of sentences with replacement. Each result starts with the figure on the text itself."""

    def __init__(self, groups: Ints, lengths: Ints, resamples: int, seed: int) -> None:
        """`groups` labels each sentence: with its own number, or with its document's. `lengths` may be in any unit."""
        self._groups = np.unique(groups, return_inverse=True)[1]
        self._shares = np.bincount(self._groups, lengths + 1) / (lengths + 1).sum()
        self._resamples, self._seed = resamples, seed

    @cached_property
    def effective_groups(self) -> float:
        return effective_count(np.arange(len(self._shares)), self._shares * len(self._groups))

    @property
    def is_enough(self) -> bool:
        return len(self._groups) >= FEWEST_SENTENCES and round(self.effective_groups, 1) >= FEWEST_GROUPS

    @cached_property
    def _widening(self) -> float:
        """Percentiles are too close when groups are few or unequal (Hesterberg 2015).

        Each group pulls the mean towards itself, which hides some spread; and the spread is itself only an estimate.
        """
        squares = self._shares**2
        hidden = squares.sum() / (squares * (1 - 2 * self._shares + squares.sum())).sum()
        return math.sqrt(hidden) * stdtrit(self.effective_groups - 1, 0.975) / ndtri(0.975)

    def interval(self, figures: Floats) -> Interval:
        """From a figure on the text itself followed by its resamples."""
        value = float(figures[0])
        if not self.is_enough or not np.isfinite(figures).all():
            return Interval(value, math.nan, math.nan)
        low, high = value + self._widening * (np.quantile(figures[1:], [0.025, 0.975]) - value)
        return (
            Interval(value, float(low), float(high))
            if high - low > 1e-9 * abs(value)
            else Interval(value, math.nan, math.nan)
        )

    def _totals(self, columns: Sequence[Floats | Ints]) -> Floats:
        sums = np.column_stack([np.bincount(self._groups, column) for column in columns])
        random = np.random.default_rng(self._seed)
        draws = (random.integers(len(sums), size=len(sums)) for _ in range(self._resamples))
        return np.array([sums.sum(axis=0), *(sums[draw].sum(axis=0) for draw in draws)]).T

    def ratios(self, counts: Sequence[Ints] | Ints, out_of: Ints) -> Floats:
        """For each row of `counts`, which has a column for each sentence: its total over that of `out_of`."""
        *totals, whole = self._totals([*counts, out_of])
        return np.array(totals) / np.maximum(whole, 1)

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
