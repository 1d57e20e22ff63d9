"""Linear interpolation, token by token, and its best weights (thesis 3.7)."""

from collections.abc import Sequence

import numpy as np

from lrlm_core._support.arrays import Floats

_MOST_ROUNDS = 2000
_TOLERANCE = 1e-7  # In nats for each token, below the best that any weights could give.


def _probabilities(log_probs: Floats) -> Floats:
    return np.exp(np.multiply(log_probs, np.log(10), dtype=np.float64))  # Several times faster than a power.


def mixed_log_probs(log_probs: Sequence[Floats], weights: Sequence[float]) -> Floats:
    total = sum(weight * _probabilities(part) for part, weight in zip(log_probs, weights, strict=True))
    with np.errstate(divide="ignore"):
        return np.asarray(np.log10(total), np.float32)


def optimal_weights(log_probs: Sequence[Floats]) -> list[float]:
    """The weights of greatest likelihood, by EM. The largest gradient bounds what is left to gain."""
    probabilities = _probabilities(np.array(log_probs))
    probabilities = probabilities[:, probabilities.any(axis=0)]
    weights = np.full(len(log_probs), 1 / len(log_probs))
    for _ in range(_MOST_ROUNDS if probabilities.size else 0):
        gradient = probabilities @ (1 / (weights @ probabilities)) / probabilities.shape[1]
        weights *= gradient
        if gradient.max() - 1 < _TOLERANCE:
            break
    return (weights / weights.sum()).tolist()
