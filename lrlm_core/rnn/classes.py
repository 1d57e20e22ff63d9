"""Grouping the vocabulary into the classes of the output layer (thesis 3.5).

Half the words of a small corpus occur once, so the order of words with equal counts decides most of the classes. RNNLM
leaves them in the order of the text: a class is then a stretch of the corpus, and online training ends up favouring
the last ones. In the order of their spelling, the words of a class share a prefix, which their context predicts.
"""

from typing import NamedTuple

import numpy as np

from lrlm_core._support.arrays import Ids, Ints
from lrlm_core.text.subwords import Subwords
from lrlm_core.text.tokens import BOS
from lrlm_core.text.vocabulary import Vocabulary

UNSEEN_COUNT = 0.5


class Classes(NamedTuple):
    rows: Ints  # The vocabulary id of each output row. BOS has none.
    starts: Ids  # The first row of each class, then the number of rows.


def by_frequency(ids: Ints, counts: Ints, classes: int) -> Classes:
    """By falling count, and in the order of `ids` where counts are equal.

    Classes hold equal sums of the root of the count, as in RNNLM. None is empty, so a tiny vocabulary gets fewer.
    """
    rows = ids[np.argsort(-counts[ids], kind="stable")]
    roots = np.sqrt(np.maximum(counts[rows], UNSEEN_COUNT))
    shares = roots.cumsum()
    steps = np.arange(1, classes)
    ends = np.searchsorted(shares, shares[-1] * steps / classes, side="right") + 1
    ends = np.maximum.accumulate(ends - steps) + steps
    return Classes(rows, np.concatenate(([0], ends[ends < len(rows)], [len(rows)])).astype(np.int32))


def by_first_letter(ids: Ints, subwords: Subwords) -> Classes:
    """A class for each first letter at the start of a word, and another within one. Markers and bytes share a class."""
    fitted = set(subwords.fitted_pieces)
    pieces = zip(subwords.pieces, subwords.spellings, strict=True)
    letters = np.array([piece[: 1 + spelt.startswith(b" ")] if piece in fitted else "" for piece, spelt in pieces])
    rows = ids[np.argsort(letters[ids], kind="stable")]
    return Classes(rows, np.append(np.unique(letters[rows], return_index=True)[1], len(rows)).astype(np.int32))


def choose(vocabulary: Vocabulary, text: Ids, counts: Ints, classes: int | None, spelling: bool) -> Classes:
    ids = np.delete(np.arange(len(vocabulary)), BOS)  # Words are numbered in the order of their spelling.
    if not spelling:
        first_places = np.full(len(vocabulary), len(text))
        np.minimum.at(first_places, text, np.arange(len(text)))
        ids = ids[np.argsort(first_places[ids], kind="stable")]
    elif vocabulary.subwords and not classes:
        return by_first_letter(ids, vocabulary.subwords)
    return by_frequency(ids, counts, classes or max(100, len(vocabulary) // 1000))
