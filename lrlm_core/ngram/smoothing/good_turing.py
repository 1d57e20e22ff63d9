"""The Good-Turing estimate, r* = (r + 1) n(r + 1) / n(r), on its own and in Katz's back-off."""

from collections.abc import Iterator

import numpy as np

from lrlm_core.ngram._estimation import context_sums
from lrlm_core.ngram.counts import counts_of_counts
from lrlm_core.ngram.smoothing.base import Estimate, Evidence, discounted, only_longest

LARGEST_DISCOUNTED = 7


def good_turing(evidence: Evidence) -> Iterator[Estimate]:
    """Adjusted counts, normalised in the longest context there is. Unseen n-grams share n(1) equally.

    A count keeps its value if it is above LARGEST_DISCOUNTED, or if its estimate is not between zero and itself.
    """
    for index, level in enumerate(evidence.levels):
        n = counts_of_counts(level.counts, LARGEST_DISCOUNTED + 1)
        estimates = [(r + 1) * n[r + 1] / max(n[r], 1) for r in range(1, LARGEST_DISCOUNTED + 1)]
        losses = np.array([0, *(r - star if 0 < star < r else 0 for r, star in enumerate(estimates, 1)), 0])
        seen, sizes = level.counts > 0, np.diff(level.starts)
        unseen = int(np.count_nonzero(sizes)) * evidence.outcomes - int(np.count_nonzero(seen))
        floor = min(max(n[1], 1) / max(unseen, 1), 1)
        above_floor = np.where(seen, level.counts - losses.take(level.counts, mode="clip") - floor, 0)
        total = context_sums(level.starts, above_floor) + floor * evidence.outcomes
        estimate = Estimate(level.counts, above_floor / np.repeat(total, sizes), floor * evidence.outcomes / total)
        yield only_longest(evidence, index, estimate)


def _katz_discounts(n: list[int]) -> list[float]:
    """What each count from 1 loses. One whose ratio falls outside (0, 1] loses nothing."""
    k = max(r for r in range(LARGEST_DISCOUNTED + 1) if n[r + 1] or not r)
    common = (k + 1) * n[k + 1] / n[1] if n[1] else 1
    if common >= 1:
        return [0.0]
    ratios = (((r + 1) * n[r + 1] / (r * n[r]) - common) / (1 - common) if n[r] else 1 for r in range(1, k + 1))
    return [*(r * (1 - ratio) if 0 < ratio <= 1 else 0.0 for r, ratio in enumerate(ratios, 1)), 0.0]


def katz(evidence: Evidence) -> Iterator[Estimate]:
    """Unigrams are not discounted. A context that loses nothing counts one more occurrence, to have some to give."""
    for index, level in enumerate(evidence.levels):
        discounts = _katz_discounts(counts_of_counts(level.counts, LARGEST_DISCOUNTED + 1)) if index else [0.0]
        nothing_left = discounted(level, level.counts, discounts).left < 1e-9
        estimate = discounted(level, level.counts, discounts, nothing_left.astype(float))
        yield estimate._replace(rule="back off") if index else estimate
