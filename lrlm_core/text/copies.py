"""Sentences that repeat others, exactly or nearly, and so must not sit on the other side of a split from them."""

from collections.abc import Sequence

import numpy as np

from lrlm_core._support.arrays import Ints
from lrlm_core.text.tokens import EOS, Tokens

_LONG, _LONG_WITH_A_NUMBER = 7, 3  # The fewest words with which a difference of one word leaves a near-copy.
_BASE = 0x9E3779B97F4A7C15  # Of a polynomial hash, modulo 2**64.


def first_copies(keys: Sequence[str], order: Ints) -> Ints:
    """For each sentence, the first in `order` that has the same key."""
    first: dict[str, int] = {}
    for index in order.tolist():
        first.setdefault(keys[index], index)
    return np.array([first[key] for key in keys])


def _hashes(text: Tokens) -> tuple[np.ndarray, Ints]:
    """Of each sentence without each one of its words, and whole; with the sentence that each is of."""
    sizes, starts = text.lengths + 1, text.offsets[:-1]
    sentences = np.repeat(np.arange(len(text)), sizes)
    codes = np.random.default_rng(0).integers(2**64, size=len(text.words), dtype=np.uint64)
    codes[EOS] = 0  # So leaving the sentence's end out gives the whole.
    powers = np.cumprod(np.full(sizes.max(), _BASE, np.uint64))
    terms = codes[text.ids] * powers[np.arange(len(sentences)) - starts[sentences]]
    before = np.cumsum(terms) - terms
    before -= before[starts][sentences]
    after = before[starts + sizes - 1][sentences] - before - terms
    has_digit = np.fromiter((not word.isalpha() and any(map(str.isdigit, word)) for word in text.words), bool)
    fewest = np.where(has_digit[text.ids], _LONG_WITH_A_NUMBER, _LONG)
    counted = (text.ids == EOS) | (text.lengths[sentences] >= fewest)
    counted &= text.lengths[sentences] > 0
    return (before + after * np.uint64(pow(_BASE, -1, 2**64)))[counted], sentences[counted]


def first_near_copies(text: Tokens, firsts: Ints, order: Ints) -> Ints:
    """For each sentence, the first in `order` that differs from it by a word at most, or that one's own first.

    Links run only to the first, so that sentences which resemble one another by chance do not all join up.
    """
    ranks = np.argsort(order)
    hashes, sentences = _hashes(text)
    distinct, which = np.unique(hashes, return_inverse=True)
    earliest, links = np.full(len(distinct), len(text)), ranks[firsts]
    np.minimum.at(earliest, which, ranks[sentences])
    np.minimum.at(links, sentences, earliest[which])
    leaders = order[links]
    while not np.array_equal(further := leaders[leaders], leaders):
        leaders = further
    return leaders
