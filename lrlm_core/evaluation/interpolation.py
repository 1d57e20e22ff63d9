"""Mixing saved scores, with no need for their models."""

from collections.abc import Sequence
from dataclasses import replace

from lrlm_core.evaluation.scores import Scores, require_same_tokens
from lrlm_core.mixing.weights import mixed_log_probs, optimal_weights


def fit_weights(parts: Sequence[Scores]) -> list[float]:
    require_same_tokens(parts)
    return optimal_weights([scores.log_probs[scores.scored] for scores in parts])


def interpolate(parts: Sequence[Scores], weights: Sequence[float]) -> Scores:
    require_same_tokens(parts)
    return replace(parts[0], log_probs=mixed_log_probs([scores.log_probs for scores in parts], weights))
