"""Mixing saved scores, with no need for their models. The result is what `combine` gives with the same weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lrlm_core._support.arrays import Floats
from lrlm_core.evaluation.scores import END, Scores, require_same_tokens
from lrlm_core.mixing.weights import mixed_log_probs, optimal_weights
lazy from lrlm_core.mixing.word_mixture import whole_words


def _by_unit(parts: Sequence[Scores]) -> list[list[int]]:
    """The parts that are mixed token by token. Without their boundaries, that must be all of them."""
    groups: dict[str, list[int]] = {}
    has_boundaries = all(scores.boundaries is not None for scores in parts)
    for index, scores in enumerate(parts):
        groups.setdefault(scores.signature if has_boundaries else "", []).append(index)
    return list(groups.values())


def _by_token(parts: Sequence[Scores], weights: Floats) -> Scores:
    require_same_tokens(parts)
    ends = [scores.boundaries for scores in parts if scores.boundaries is not None]
    boundaries = mixed_log_probs(ends, weights.tolist()) if len(ends) == len(parts) else None
    log_probs = mixed_log_probs([scores.log_probs for scores in parts], weights.tolist())
    return replace(parts[0], log_probs=log_probs, boundaries=boundaries)


def _whole_words(scores: Scores) -> Scores:
    assert scores.boundaries is not None and scores.word_starts is not None and scores.wording is not None
    words = whole_words(scores.log_probs, scores.boundaries, scores.word_starts, np.roll(scores.having(END), 1))
    signature = "unit:several|vocabulary:open|oov:none|variant:" + scores.signature.partition("|variant:")[2]
    flags, starts = scores.flags[scores.word_starts], np.ones(len(words), bool)
    return Scores(words, flags, signature, scores.wording, scores.characters, starts, scores.wording, scores.documents)


def _fitted(texts: Sequence[Sequence[Scores]]) -> Floats:
    for parts in texts:
        require_same_tokens(parts)
    by_model = zip(*texts, strict=True)
    return np.array(
        optimal_weights([np.concatenate([each.log_probs[each.scored] for each in own]) for own in by_model])
    )


def fit_weights(*texts: Sequence[Scores]) -> list[float]:
    """From the same models' scores of one text or several."""
    groups, weights = _by_unit(texts[0]), np.zeros(len(texts[0]))
    for group in groups:
        weights[group] = _fitted([[parts[index] for index in group] for parts in texts])
    if groups[1:]:
        for group, share in zip(groups, _fitted([_units(parts, weights) for parts in texts]), strict=True):
            weights[group] *= share
    return weights.tolist()


def _units(parts: Sequence[Scores], weights: Floats) -> list[Scores]:
    """Each unit's own mixture, in whole words."""
    shares = [(group, weights[group] if weights[group].any() else np.ones(len(group))) for group in _by_unit(parts)]
    return [_whole_words(_by_token([parts[index] for index in group], own / own.sum())) for group, own in shares]


def interpolate(parts: Sequence[Scores], weights: Sequence[float]) -> Scores:
    """Token by token within a unit, and word by word across units."""
    groups, given = _by_unit(parts), np.array(weights)
    if not groups[1:]:
        return _by_token(parts, given)
    return _by_token(_units(parts, given), np.array([given[group].sum() for group in groups]))
