"""Drawing from categorical distributions."""

import numpy as np

from lrlm_core._support.arrays import Floats, Ints

_BLOCK = 256


def _invert(weights: Floats, uniforms: Floats) -> tuple[Ints, Floats]:
    totals = np.cumsum(weights, axis=1, dtype=np.float64)
    rows, goals = np.arange(len(weights)), np.minimum(uniforms, 1 - 1e-12) * totals[:, -1]
    chosen = (totals <= goals[:, None]).sum(axis=1)
    return chosen, np.maximum(1 - (totals[rows, chosen] - goals) / weights[rows, chosen], 0)


def pick(logits: Floats, uniforms: Floats) -> tuple[Ints, Floats]:
    """For each row of natural logits, the column in which its uniform number falls, and how far into that it falls.

    The latter is uniform again, so one number serves for a choice and then for a choice within it.
    """
    weights = logits - logits.max(axis=1, keepdims=True)
    np.exp(weights, out=weights)
    if weights.shape[1] <= 4 * _BLOCK:
        return _invert(weights, uniforms)
    # A running sum does not vectorise, so it is taken over blocks, and then within one.
    blocks, uniforms = _invert(np.add.reduceat(weights, np.arange(0, weights.shape[1], _BLOCK), axis=1), uniforms)
    columns = blocks[:, None] * _BLOCK + np.arange(_BLOCK)
    within = np.take_along_axis(weights, columns % weights.shape[1], axis=1) * (columns < weights.shape[1])
    chosen, uniforms = _invert(within, uniforms)
    return blocks * _BLOCK + chosen, uniforms
