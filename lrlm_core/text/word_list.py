"""The words that a model was trained on, with their counts: what a keyboard may offer, whatever the model's unit."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lrlm_core._support.arrays import Ints
from lrlm_core.text._lexicon import Lexicon
from lrlm_core.text.tokens import MARKERS, lexicon_of, words_of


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
    def of(cls, counts: Mapping[str, int]) -> "WordList":
        return cls(lexicon_of(counts), np.array([*(0 for _ in MARKERS), *counts.values()], np.int32))

    @classmethod
    def joined(cls, lists: Iterable["WordList"]) -> "WordList":
        counts = Counter[str]()
        for each in lists:
            counts |= Counter(each.counted)
        return cls.of(counts)

    @cached_property
    def counted(self) -> dict[str, int]:
        """In code-point order."""
        lexicon = self.lexicon
        words = words_of(lexicon) if isinstance(lexicon, Lexicon) else lexicon.tobytes().decode().split("\n")[:-1]
        counts = self.counts.tolist()
        places = sorted(filter(counts.__getitem__, range(len(MARKERS), len(words))), key=words.__getitem__)
        return {words[place]: counts[place] for place in places}

    @cached_property
    def words(self) -> list[str]:
        return list(self.counted)

    def commonest(self, size: float) -> "WordList":
        """As many as can be stored in `size` bytes."""
        words = sorted(self.counted, key=self.counted.__getitem__, reverse=True)
        fitting = np.searchsorted(np.cumsum([len(word.encode()) + 5 for word in words]), size, "right")
        return self.of({word: self.counted[word] for word in words[:fitting]})

    def arrays(self) -> tuple[Ints, Ints]:
        """The lexicon's text and its counts, with no trace of the words that are not on the list."""
        text = "\n".join([*MARKERS, *self.counted, ""]).encode()
        return np.frombuffer(text, np.uint8), np.array([*(0 for _ in MARKERS), *self.counted.values()], np.int32)
