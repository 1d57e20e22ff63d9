"""Kneser-Ney smoothing with its discounts fitted on validation text.

Each order has a discount for each small count, and a strength: a number added to every context's total, as in the
Pitman-Yor model (Teh 2006). N-grams that begin a sentence keep their raw counts, so they have a set of their own.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lrlm_core._support import parallel
from lrlm_core._support.arrays import Floats, Ids, ranges
from lrlm_core.ngram.counts import CountLevel, to_continuation_counts
from lrlm_core.ngram.smoothing.base import Estimate, Evidence, discounted, opening_with
from lrlm_core.ngram.smoothing.kneser_ney import FALLBACK, estimate_discounts

DISCOUNTS = 8
_LEAST_DISCOUNT = 0.05  # Validation leaves unknown words out, so nothing else would save them any probability.
_PULL = 2.0  # Towards the usual discounts, in nats, which matters only where validation has little to say.


class _Order(NamedTuple):
    """What one order knows of the validation tokens whose context it has seen."""

    tokens: np.ndarray
    counts: Floats
    totals: Floats
    own: np.ndarray  # Which discount the token's n-gram takes, from 1; 0 if it is unseen.
    takers: Floats  # How many of the context's n-grams take each discount.


def _gather(level: CountLevel, counts: Ids, contexts: Ids, nodes: Ids) -> _Order:
    tokens = np.flatnonzero(contexts >= 0)
    distinct, which = np.unique(contexts[tokens], return_inverse=True)
    sizes = np.diff(level.starts)[distinct]
    followers, owners = counts[ranges(level.starts[distinct], sizes)], np.repeat(np.arange(len(distinct)), sizes)
    cells = owners * (DISCOUNTS + 1) + np.minimum(followers, DISCOUNTS)
    takers = np.bincount(cells, minlength=len(distinct) * (DISCOUNTS + 1)).reshape(-1, DISCOUNTS + 1)[:, 1:]
    totals = np.bincount(owners, followers, len(distinct))[which].astype(float)
    seen = totals > 0
    tokens, which = tokens[seen], which[seen]
    own = np.where(nodes[tokens] >= 0, counts[nodes[tokens]], 0)
    return _Order(tokens, own.astype(float), totals[seen], np.minimum(own, DISCOUNTS), takers[which].astype(float))


def _loss(flat: Floats, usual: Floats, orders: list[_Order], uniform: Floats) -> tuple[float, Floats]:
    """The negative log-likelihood and its gradient, by a pass up the orders and a pass down."""
    parameters = flat.reshape(len(orders), -1)
    probabilities, trail = uniform.copy(), []
    for order, row in zip(orders, parameters, strict=True):
        lower, scale = probabilities[order.tokens], 1 / (order.totals + row[-1])
        left = (order.takers @ row[:-1] + row[-1]) * scale
        here = (order.counts - np.append(0, row[:-1])[order.own]) * scale + left * lower
        probabilities[order.tokens] = here
        trail.append((lower, here, left, scale))
    slopes, gradient = -1 / probabilities, 2 * _PULL * (parameters - usual)
    for order, row, (lower, here, left, scale) in reversed(list(zip(orders, gradient, trail, strict=True))):
        weight = slopes[order.tokens] * scale
        row[:-1] += (weight * lower) @ order.takers - np.bincount(order.own, weight, DISCOUNTS + 1)[1:]
        row[-1] += weight @ (lower - here)
        slopes[order.tokens] *= left
    return float(_PULL * ((parameters - usual) ** 2).sum() - np.log(probabilities).sum()), gradient.ravel()


def _fit(evidence: Evidence, counts: list[Ids]) -> list[list[float]]:
    """Two rows for each order, for contexts within a sentence and at its start: the discounts, then the strength."""
    from scipy.optimize import minimize  # Not lazy: a BLAS must be loaded before its threads can be limited.

    levels = evidence.levels
    orders: list[_Order] = []
    usual_rows = []
    for index, (contexts, nodes) in enumerate(evidence.validation_paths()):
        initial = levels[index - 1].initial if index else slice(0, 0)
        opening = (contexts >= initial.start) & (contexts < initial.stop)
        orders += (
            _gather(levels[index], counts[index], np.where(part, contexts, -1), nodes) for part in (~opening, opening)
        )
        start = estimate_discounts(counts[index], modified=True) or FALLBACK
        usual_rows += [[*start, *[start[-1]] * (DISCOUNTS - len(start)), 0]] * 2
    usual = np.array(usual_rows)
    bounds = [*((_LEAST_DISCOUNT, count) for count in range(1, DISCOUNTS + 1)), (0, None)] * len(orders)
    uniform = np.full(len(orders[0].tokens), 1 / evidence.outcomes)
    with parallel.one_blas_thread():
        best = minimize(_loss, usual.ravel(), (usual, orders, uniform), "L-BFGS-B", True, bounds=bounds, tol=1e-7).x
    return best.reshape(len(orders), -1).tolist()


def fitted_kneser_ney(evidence: Evidence) -> Iterator[Estimate]:
    levels = evidence.levels
    counts = [to_continuation_counts(levels, index) for index in range(len(levels))]
    evidence.fitted = evidence.fitted or _fit(evidence, counts)
    for index, rows in enumerate(np.reshape(evidence.fitted, (len(levels), 2, -1))):
        elsewhere, at_start = (discounted(levels[index], counts[index], row[:-1], row[-1]) for row in rows)
        yield opening_with(evidence, index, at_start, elsewhere)
