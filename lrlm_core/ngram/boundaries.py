"""The total probability of a set of tokens at each place in a text, without building any whole distribution."""

from itertools import pairwise

import numpy as np

from lrlm_core._support.arrays import Floats, Ids, Mask
from lrlm_core.ngram import _search, trie
from lrlm_core.ngram._estimation import context_sums
from lrlm_core.ngram.trie import Trie
from lrlm_core.text.tokens import BOS, previous_tokens


def _power(log_probs: Floats) -> Floats:
    return 10.0 ** log_probs.astype(np.float64)


def log_totals(levels: Trie, ids: Ids, wanted: Mask) -> Floats:
    """After a context it is what the context's own n-grams hold, plus its back-off weight times the rest below."""
    inputs = nodes = previous_tokens(ids)
    totals = np.full(len(ids), _power(levels[0].log_probs[wanted]).sum())
    spelt = trie.spell_out(levels)
    for order, (lower, level) in enumerate(pairwise(levels), 1):
        needed = np.zeros(len(lower), bool)
        needed[nodes[nodes >= 0]] = True
        counted = wanted[level.words] & level.spread(needed)
        below = np.zeros(len(level))
        below[counted] = _power(trie.conditional(levels[:order], spelt[order][counted, 1:]))
        held, held_below = (context_sums(level.starts, part) for part in (_power(level.log_probs) * counted, below))
        known = nodes[nodes >= 0]
        rest = np.maximum(totals[nodes >= 0] - held_below[known], 0)
        totals[nodes >= 0] = held[known] + _power(lower.backoffs[known]) * rest
        before = np.where(inputs == BOS, np.int32(-1), np.roll(nodes, 1))
        nodes = _search.children(level.starts, level.words, before, inputs)
    return trie.log10(totals)
