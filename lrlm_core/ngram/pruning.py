"""Entropy pruning (Stolcke 1998)."""

import math
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lrlm_core._support.arrays import Floats, Ids
from lrlm_core.errors import LrlmError
from lrlm_core.ngram import trie
from lrlm_core.ngram._estimation import context_sums
from lrlm_core.ngram.model import NgramModel
from lrlm_core.ngram.trie import Trie
from lrlm_core.text.tokens import BOS, EOS

_CLOSE_ENOUGH = 0.98  # Of a budget.
_WORD_LIST_SHARE = 0.4  # The most of a budget that a subword model's known words may take.


def _losses(levels: Trie) -> tuple[list[Floats], list[Ids]]:
    """The share by which each n-gram's loss alone would raise the model's own perplexity; and each one's suffix."""
    history = levels[0].log_probs.astype(np.float64)  # The log-probability of each context, by the chain rule.
    history[BOS] = history[EOS]
    losses, suffixes = [np.full(len(levels[0]), np.inf)], [np.zeros(len(levels[0]), np.int32)]
    for index, grams in enumerate(trie.spell_out(levels)[1:], 1):
        level = levels[index]
        here = 10.0 ** level.log_probs.astype(np.float64)
        below = 10.0 ** trie.conditional(levels[:index], grams[:, 1:]).astype(np.float64)
        rest, rest_below = (level.spread(np.maximum(1 - context_sums(level.starts, p), 1e-12)) for p in (here, below))
        new_weight = (rest + here) / (rest_below + below)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            change = here * np.log(below * new_weight / here) + rest * np.log(new_weight * rest_below / rest)
            losses.append(np.nan_to_num(np.expm1(-(10.0 ** level.spread(history)) * change), nan=1.0))
        suffixes.append(trie.find(levels, grams[:, 1:]))
        history = level.spread(history) + level.log_probs
    return losses, suffixes


def _pruned(model: NgramModel, losses: list[Floats], suffixes: list[Ids], threshold: float) -> NgramModel:
    levels = trie.keep_only(list(map(replace, model.levels)), [own >= threshold for own in losses], suffixes)
    trie.renormalise(levels)
    return NgramModel(model.vocabulary, model.info | {"pruned": threshold}, levels)


def by_threshold(model: NgramModel, threshold: float) -> NgramModel:
    if not 0 <= threshold < 1:
        raise LrlmError(f"the threshold is {threshold}; it must be from 0 to below 1, and 1e-7 is a good start")
    return _pruned(model, *_losses(model.levels), threshold)


def _size(model: NgramModel, suffix: str) -> int:
    with TemporaryDirectory(prefix="lrlm") as folder:
        model.save(file := Path(folder, f"model{suffix}"))
        return file.stat().st_size


def to_size(model: NgramModel, megabytes: float, suffix: str) -> NgramModel:
    """The most n-grams that fit. A file's size is nearly linear in their number, so a few trials find it."""
    if not 0 < (budget := 1e6 * megabytes) < math.inf:
        raise LrlmError(f"megabytes is {megabytes}; it must be above 0")
    if (too_large := _size(model, suffix)) <= budget:
        return model
    if model.vocabulary.subwords and model.vocabulary.known:
        vocabulary = replace(model.vocabulary, known=model.vocabulary.known.commonest(_WORD_LIST_SHARE * budget))
        model = NgramModel(vocabulary, model.info, model.levels)
    losses, suffixes = _losses(model.levels)
    ranked = np.sort(np.concatenate([[1e308], *losses[1:]]))[::-1]  # The threshold that keeps each number of n-grams.
    fitting = _pruned(model, losses, suffixes, float(ranked[0]))
    if (size := _size(fitting, suffix)) > budget:
        raise LrlmError(
            f"the vocabulary alone takes {math.ceil(size / 1e3) / 1e3} MB. Allow that much, or train with --unk-below "
            "or a subword --unit"
        )
    low, high = 0, len(ranked)
    while high - low > 1 and size < _CLOSE_ENOUGH * budget:
        share = ((1 + _CLOSE_ENOUGH) / 2 * budget - size) / (too_large - size)
        middle = low + max(1, int((high - low) * min(max(share, 0.02), 0.9)))
        if (own := _size(trial := _pruned(model, losses, suffixes, float(ranked[middle])), suffix)) <= budget:
            low, size, fitting = middle, own, trial
        else:
            high, too_large = middle, own
    return fitting
