"""Weights for choosing among hypotheses, fitted to make the fewest word errors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize

from lrlm_core._support.arrays import Floats, offsets_of
from lrlm_core.errors import LrlmError
from lrlm_core.evaluation.error_rates import word_errors

_PULL = 0.03  # Towards the starting weights, in errors for a squared change of one.
_SHARPNESS = 0.5, 1.0, 2.0


class Hypotheses(NamedTuple):
    """Of one utterance."""

    texts: list[str]
    features: Floats  # A row for each. The first column has the weight one, and a higher total is better.

    def best(self, weights: Sequence[float]) -> str:
        return self.texts[int(np.argmax(self.features @ [1, *weights]))]


def references_of(utterances: Iterable[str], references: Mapping[str, str]) -> list[str]:
    try:
        return [references[utterance] for utterance in utterances]
    except KeyError as error:
        raise LrlmError(f"the references lack the utterance {error.args[0]}") from None


def require_apart(tested: Iterable[str], tuned: Iterable[str], references: Mapping[str, str]) -> None:
    if not references:
        raise LrlmError("--tune needs the right words of its utterances; give them with --references")
    for utterance in sorted(set(tested).intersection(tuned)):
        raise LrlmError(f"the utterance {utterance} is also among those to tune on; give other ones, with other names")


def fit(
    lists: Sequence[Hypotheses], truth: Sequence[str], start: Sequence[float], least: Sequence[float]
) -> list[float]:
    """Minimum risk (Smith and Eisner 2006): the errors expected under a softmax, which is made ever sharper.

    That is flat where the wrong choices are confident, so it starts from weights that make the best hypotheses likely.
    """
    errors = np.concatenate([word_errors(own.texts, words) for own, words in zip(lists, truth, strict=True)])
    features = np.concatenate([own.features - own.features[0] for own in lists])
    sizes = np.array([len(own.texts) for own in lists])
    firsts = offsets_of(sizes)[:-1]

    is_best = errors == np.minimum.reduceat(errors, firsts).repeat(sizes)

    def softmax(scores: Floats) -> tuple[Floats, float]:
        """Within each list; and the sum of the logarithms of the lists' totals."""
        highest = np.maximum.reduceat(scores, firsts)
        powers = np.exp(scores - highest.repeat(sizes))
        totals = np.add.reduceat(powers, firsts)
        return powers / totals.repeat(sizes), float((highest + np.log(totals)).sum())

    def surprise(scores: Floats) -> tuple[float, Floats]:
        (shares, whole), (of_best, best) = softmax(scores), softmax(np.where(is_best, scores, -np.inf))
        return whole - best, shares - of_best

    def risk(scores: Floats) -> tuple[float, Floats]:
        shares, _ = softmax(scores)
        expected = np.add.reduceat(shares * errors, firsts)
        return expected.sum(), shares * (errors - expected.repeat(sizes))

    def cost(
        weights: Floats, objective: Callable[[Floats], tuple[float, Floats]], sharpness: float
    ) -> tuple[float, Floats]:
        (value, gradient), moved = objective(sharpness * (features @ [1, *weights])), weights - start
        return value + _PULL * moved @ moved, sharpness * gradient @ features[:, 1:] + 2 * _PULL * moved

    weights = np.array(start, float)
    for stage in ((surprise, _SHARPNESS[0]), *((risk, sharpness) for sharpness in _SHARPNESS)):
        weights = minimize(cost, weights, stage, "L-BFGS-B", True, bounds=[(low, 100) for low in least]).x
    return weights.round(3).tolist()
