"""Methods that weigh each order's relative frequencies against the order below: p = λ f + (1 - λ) p_lower."""

from collections.abc import Iterator

import numpy as np

from lrlm_core._support import chains
from lrlm_core._support.arrays import Floats, Ints
from lrlm_core.ngram._estimation import context_sums
from lrlm_core.ngram.counts import CountLevel
from lrlm_core.ngram.smoothing.base import Estimate, Evidence, discounted, totals

_BUCKETS = 32  # One for each power of two of a context's count.


def _weighted(level: CountLevel, weights: float | Floats) -> Estimate:
    return discounted(level, level.counts, [0], totals(level) * (1 - weights) / weights)


def witten_bell(evidence: Evidence) -> Iterator[Estimate]:
    """1 - λ is the share of a context's occurrences at which a new word followed it."""
    for level in evidence.levels:
        yield discounted(level, level.counts, [0], context_sums(level.starts, level.counts > 0))


def linear(evidence: Evidence) -> Iterator[Estimate]:
    """Equal weights for all the orders whose context was seen. The unigrams are Witten-Bell's, to cover <unk>."""
    yield next(witten_bell(evidence))
    for order, level in enumerate(evidence.levels[1:], 2):
        yield _weighted(level, 1 / order)


def jelinek_mercer(evidence: Evidence) -> Iterator[Estimate]:
    """One λ for each order and power of two of the context's count, fitted on validation text by EM."""
    buckets = [np.log2(np.maximum(totals(level), 1)).astype(int) for level in evidence.levels]
    evidence.fitted = evidence.fitted or _fit_weights(evidence, buckets)
    for level, bucket, row in zip(evidence.levels, buckets, evidence.fitted, strict=True):
        yield _weighted(level, np.array(row)[bucket])


def _fit_weights(evidence: Evidence, buckets: list[Ints]) -> list[list[float]]:
    orders = []
    for level, bucket, (contexts, nodes) in zip(evidence.levels, buckets, evidence.validation_paths(), strict=True):
        total = np.append(totals(level), 0)  # Index -1 is an unseen context.
        tokens = np.flatnonzero(total[contexts])
        frequencies = np.pad(level.counts, (0, 1))[nodes[tokens]] / total[contexts[tokens]]
        orders.append((tokens, bucket[contexts[tokens]], frequencies))
    uniform = np.full(len(orders[0][0]), 1 / evidence.outcomes)
    return chains.fit(uniform, orders, np.full((len(orders), _BUCKETS), 0.5)).tolist()
