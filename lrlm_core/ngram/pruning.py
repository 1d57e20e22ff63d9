"""Entropy pruning (Stolcke 1998)."""

import numpy as np

from lrlm_core.ngram import trie
from lrlm_core.ngram._estimation import context_sums
from lrlm_core.ngram.trie import Level, Trie
from lrlm_core.text.tokens import BOS, EOS


def prune(levels: Trie, threshold: float) -> Trie:
    """Drop each n-gram whose loss alone would raise the model's own perplexity by a share below `threshold`."""
    history = levels[0].log_probs.astype(np.float64)  # The log-probability of each context, by the chain rule.
    history[BOS] = history[EOS]
    keep, suffixes = [np.ones(len(levels[0]), bool)], [np.zeros(len(levels[0]), np.int32)]
    for index, grams in enumerate(trie.spell_out(levels)[1:], 1):
        level = levels[index]
        here = 10.0 ** level.log_probs.astype(np.float64)
        below = 10.0 ** trie.conditional(levels[:index], grams[:, 1:]).astype(np.float64)
        rest, rest_below = (level.spread(np.maximum(1 - context_sums(level.starts, p), 1e-12)) for p in (here, below))
        new_weight = (rest + here) / (rest_below + below)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            change = here * np.log(below * new_weight / here) + rest * np.log(new_weight * rest_below / rest)
            keep.append(~(np.expm1(-(10.0 ** level.spread(history)) * change) < threshold))
        suffixes.append(trie.find(levels, grams[:, 1:]))
        history = level.spread(history) + level.log_probs
    copies = [Level(level.starts, level.words, level.log_probs, level.backoffs) for level in levels]
    pruned = trie.keep_only(copies, keep, suffixes)
    trie.renormalise(pruned)
    return pruned
