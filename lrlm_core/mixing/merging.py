"""Folding a mixture of n-gram models into one back-off model, which is what ARPA can hold."""

from collections.abc import Sequence

import numpy as np

from lrlm_core._support.arrays import Ids
from lrlm_core.mixing.union import Member
from lrlm_core.ngram import _arpa, trie
from lrlm_core.ngram.trie import Level, Trie


def merge(tries: Sequence[Trie], members: Sequence[Member], weights: Sequence[float]) -> Trie:
    """Every n-gram that any model lists gets the mixture's exact probability; the others back off."""
    size = len(members[0].own_ids)
    listed = [
        [member.union_ids[grams] for grams in trie.spell_out(t)] for t, member in zip(tries, members, strict=True)
    ]
    merged: Trie = []
    for index in range(max(map(len, tries))):
        every_word = [np.arange(size, dtype=np.int32)[:, None]]
        grams = np.concatenate([orders[index] for orders in listed if index < len(orders)] if index else every_word)
        contexts = trie.find(merged, grams[:, :-1])
        _, words, rows, _ = _arpa.sort(contexts, grams[:, -1], len(merged[-1]) if merged else 1)
        rows = rows[_changes(contexts[rows]) | _changes(words)]
        grams = grams[rows]
        probabilities = np.zeros(len(grams))
        for levels, member, weight in zip(tries, members, weights, strict=True):
            logs = trie.conditional(levels, member.own_ids[grams]) + member.log_shares[grams[:, -1]]
            probabilities += weight * 10.0 ** logs.astype(np.float64)
        starts = trie.starts_of(contexts[rows], len(merged[-1]) if merged else 1)
        merged.append(Level(starts, grams[:, -1].copy(), trie.log10(probabilities), np.zeros(0, np.float32)))
    trie.renormalise(merged)
    return merged


def _changes(values: Ids) -> np.ndarray:
    return np.diff(values, prepend=-1) != 0
