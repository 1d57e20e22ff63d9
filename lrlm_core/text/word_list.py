"""The words that a model was trained on, with their counts: what a keyboard may offer, whatever the model's unit."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lrlm_core._support.arrays import Ints
from lrlm_core.errors import LrlmError
from lrlm_core.text._lexicon import Lexicon
from lrlm_core.text.tokens import MARKERS, lexicon_of, sorted_subset, words_of


def starting_with(prefix: str, words: list[str], first: int = 0) -> range:
    """The places of those words, in a list that is sorted from `first` on."""
    first = bisect_left(words, prefix, first)
    return range(first, bisect_left(words, prefix + chr(0x10FFFF), first))


@dataclass(frozen=True, eq=False)
class WordList:
    """It is put in order only when it is used, which most training never needs."""

    lexicon: Lexicon | Ints  # Or a lexicon's text, as bytes.
    counts: Ints  # One for each word of the lexicon. A word with none is not on the list.

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> WordList:
        return cls(lexicon_of(counts), np.array([*(0 for _ in MARKERS), *counts.values()], np.int32))

    @classmethod
    def joined(cls, lists: Iterable[WordList]) -> WordList:
        counts = Counter[str]()
        for each in lists:
            counts |= Counter(each.counted)
        return cls.of(counts)

    @cached_property
    def in_order(self) -> tuple[Lexicon, Ints]:
        """The markers and then the words on the list, in code-point order; and their counts."""
        if not isinstance(lexicon := self.lexicon, Lexicon):
            text, lexicon = lexicon.tobytes(), lexicon_of()
            lexicon.intern(text, grow=True, line_ends=False)
        if len(lexicon) != len(self.counts):
            raise LrlmError("the model is damaged: its known words do not fit their counts")
        lexicon, ids = sorted_subset(lexicon, self.counts)
        return lexicon, np.where(ids < len(MARKERS), 0, self.counts[ids]).astype(np.int32)

    @cached_property
    def counted(self) -> dict[str, int]:
        """In code-point order."""
        return dict(zip(self.words, self.in_order[1][len(MARKERS) :].tolist(), strict=True))

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.in_order[0])[len(MARKERS) :]

    def commonest(self, size: float) -> WordList:
        """As many as can be stored in `size` bytes."""
        words = sorted(self.counted, key=self.counted.__getitem__, reverse=True)
        fitting = np.searchsorted(np.cumsum([len(word.encode()) + 5 for word in words]), size, "right")
        return self.of({word: self.counted[word] for word in words[:fitting]})

    def arrays(self) -> tuple[Ints, Ints]:
        """The lexicon's text and its counts, with no trace of the words that are not on the list."""
        lexicon, counts = self.in_order
        return np.frombuffer(lexicon.text(), np.uint8), counts
