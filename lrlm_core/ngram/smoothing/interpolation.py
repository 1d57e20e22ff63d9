"""Methods that weigh each order's relative frequencies against the order below: p = λ f + (1 - λ) p_lower."""

from collections.abc import Iterator

import numpy as np

from lrlm_core._support.arrays import Floats, Ints
from lrlm_core.ngram._estimation import context_sums
from lrlm_core.ngram.counts import CountLevel
from lrlm_core.ngram.smoothing.base import Estimate, Evidence, discounted, totals

_BUCKETS = 32  # One for each power of two of a context's count.
_EM_ROUNDS = 40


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
        frequencies = np.append(level.counts, 0)[nodes[tokens]] / total[contexts[tokens]]
        orders.append((tokens, bucket[contexts[tokens]], frequencies))
    weights = np.full((len(orders), _BUCKETS), 0.5)
    for _ in range(_EM_ROUNDS):
        probabilities, chosen = np.full(len(orders[0][0]), 1 / evidence.outcomes), []
        for (tokens, bucket, frequencies), row in zip(orders, weights, strict=True):
            own = row[bucket] * frequencies
            probabilities[tokens] = own + (1 - row[bucket]) * probabilities[tokens]
            chosen.append(own / probabilities[tokens])
        reached = np.ones_like(probabilities)  # The chance that a token was not drawn from a higher order.
        for (tokens, bucket, _), row, here in zip(orders[::-1], weights[::-1], chosen[::-1], strict=True):
            drawn, offered = (np.bincount(bucket, reached[tokens] * share, _BUCKETS) for share in (here, 1))
            row[:] = (drawn + 0.5) / (offered + 1)  # Half a token each way keeps λ inside (0, 1).
            reached[tokens] *= 1 - here
    return weights.tolist()
