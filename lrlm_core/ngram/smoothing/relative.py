"""Plain relative frequencies."""

from collections.abc import Iterator

import numpy as np

from lrlm_core.ngram.smoothing.base import Estimate, Evidence, discounted


def maximum_likelihood(evidence: Evidence) -> Iterator[Estimate]:
    """In the longest context that was seen. Any word that never followed it has probability zero."""
    for level in evidence.levels:
        yield discounted(level, level.counts, [0])


def stupid_backoff(evidence: Evidence, factor: float = 0.4) -> Iterator[Estimate]:
    """The longest seen n-gram's relative frequency, times `factor` for each word that it falls short by.

    Brants et al. (2007). An n-gram that starts the sentence is not short. An unseen word counts as half an occurrence.
    """
    for shortfall, level in zip(range(len(evidence.levels) - 1, -1, -1), evidence.levels, strict=True):
        estimate = discounted(level, level.counts, [0])
        scores = estimate.shares * factor**shortfall
        if level is evidence.levels[0]:
            scores = np.maximum(scores, 0.5 / level.counts.sum() * factor**shortfall)
        else:
            scores[level.initial] = estimate.shares[level.initial]
        yield Estimate(level.counts, scores, np.ones_like(estimate.left), "as given")
