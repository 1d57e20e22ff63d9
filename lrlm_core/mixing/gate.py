"""Mixture weights that depend on the context: a softmax over how well each model did on the last few words."""

import numpy as np
lazy from scipy.optimize import minimize

from lrlm_core._support.arrays import Floats, Mask

LOOK_BACK = 2  # Words, within the sentence.
_PULL = 3.0  # Towards constant weights, so that a short validation text is not overfitted.


def shape(models: int) -> tuple[int, int]:
    """Of the fitted table."""
    return 2 + LOOK_BACK * models, models


def _shares(values: Floats) -> Floats:
    """Of natural logarithms, in each row. A row of zero probabilities has equal shares."""
    finite = np.maximum(values, -1e30)
    powers = np.exp(finite - finite.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def features(parts: Floats, first: Mask) -> Floats:
    """`parts` has each model's log-probability of each word. A row's features come from the rows before it alone."""
    earlier, columns = _shares(parts * np.log(10)) - 1 / parts.shape[1], [np.ones(len(parts)), first]
    for _ in range(LOOK_BACK):
        earlier = np.roll(earlier, 1, axis=0) * ~first[:, None]
        columns.append(earlier)
    return np.column_stack(columns)


def weights(table: Floats, given: Floats) -> Floats:
    return _shares(given @ table)


def mixed(parts: Floats, chosen: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.logaddexp.reduce(parts * np.log(10) + np.log(chosen), axis=1) / np.log(10)


def fit(parts: Floats, given: Floats) -> Floats:
    likelihoods, size = _shares(parts * np.log(10)), shape(parts.shape[1])
    pull = np.array([1e-3, *[_PULL] * (size[0] - 1)])[:, None]

    def cost(flat: Floats) -> tuple[float, Floats]:
        chosen = weights(table := flat.reshape(size), given)
        totals = (chosen * likelihoods).sum(axis=1, keepdims=True)
        gradient = given.T @ (chosen - chosen * likelihoods / totals) + pull * table
        return (pull * table**2).sum() / 2 - np.log(totals).sum(), gradient.ravel()

    return minimize(cost, np.zeros(size).ravel(), jac=True, method="L-BFGS-B").x.reshape(size)
