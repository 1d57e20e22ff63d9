"""From a smoothing method's estimates to a back-off model."""

import numpy as np

from lrlm_core._support.arrays import Floats, Mask
from lrlm_core.ngram import _estimation, trie
from lrlm_core.ngram.counts import CountLevel
from lrlm_core.ngram.smoothing import Estimate, Evidence, Method
from lrlm_core.ngram.trie import Level, Trie
from lrlm_core.text.tokens import BOS


def estimate(method: Method, evidence: Evidence) -> Trie:
    levels: Trie = []
    keep = []
    probabilities: Floats = np.array([1 / evidence.outcomes])
    for index, (counts, order) in enumerate(zip(evidence.levels, method.estimates(evidence), strict=True)):
        least = evidence.min_counts[min(index, len(evidence.min_counts) - 1)]
        keep.append(kept := order.counts >= least if least > 1 else None)
        probabilities, weights = _combine(counts, order, probabilities.astype(order.shares.dtype, copy=False), kept)
        if levels:  # The order below has now served for interpolation.
            levels[-1].log_probs, levels[-1].backoffs = trie.log10(levels[-1].log_probs), trie.log10(weights)
        levels.append(Level(counts.starts, counts.words, probabilities, np.zeros(0, np.float32)))
        if not evidence.has_cut_offs:
            counts.release()
    levels[-1].log_probs = trie.log10(probabilities)
    levels[0].log_probs[BOS] = -np.inf
    if all(kept is None for kept in keep):
        return levels
    masks = [np.ones(len(level), bool) if kept is None else kept for level, kept in zip(levels, keep, strict=True)]
    return trie.keep_only(levels, masks, [counts.suffixes for counts in evidence.levels])


def _combine(level: CountLevel, order: Estimate, lower: Floats, kept: Mask | None) -> tuple[Floats, Floats]:
    """One order's probabilities and its contexts' back-off weights. A dropped n-gram gets what backing off gives."""
    probabilities, weights = order.shares, order.left
    if order.rule == "interpolate":
        level.for_contexts(
            lambda starts, span: _estimation.interpolate(starts, level.suffixes, order.left[span], lower, order.shares)
        )
    if order.rule == "back off" or kept is not None:
        below = lower[level.suffixes]
        kept = np.ones(len(below), bool) if kept is None else kept
        if order.rule != "as given":
            probabilities *= kept
            weights = trie.backoff_weights(level.starts, probabilities, below * kept, precision=1e-13)
        probabilities[~kept] = (np.repeat(weights, np.diff(level.starts)) * below)[~kept]
    return probabilities, weights
