"""A corpus as evidence of its own spelling."""

from collections import Counter
from functools import cached_property

import regex

from lrlm_core.text.characters import IN_WORD, MODIFIERS, QUOTES
from lrlm_core.text.reading import Document
from lrlm_core.text.tokens import MARKERS, Tokens

_ONE_APOSTROPHE = str.maketrans(dict.fromkeys(QUOTES + MODIFIERS, "'"))
_IN_WORD = regex.compile(f"[{IN_WORD}]")


def key_of(word: str) -> str:
    """What is the same in all the ways of typing a word."""
    return word.lower() if word.isascii() and "`" not in word else word.lower().translate(_ONE_APOSTROPHE)


class Evidence:
    """Each count is made only if a mark that needs it occurs."""

    def __init__(self, text: str, present: Counter[str]) -> None:
        self.text, self.present = text, present

    @cached_property
    def marks(self) -> str:
        """The corpus' characters that are neither letters, digits nor spaces."""
        return "".join(sorted(mark for mark in self.present if not (mark.isspace() or _IN_WORD.match(mark))))

    @cached_property
    def chunks(self) -> dict[str, int]:
        """The count of each run of characters between spaces."""
        text = self.text.replace("<s>", "").replace("</s>", "") if self.present[">"] else self.text
        tokens = Tokens.split([Document("the corpus", text)])
        return dict(zip(tokens.words[len(MARKERS) :], tokens.counts[len(MARKERS) :].tolist(), strict=True))

    @cached_property
    def size(self) -> int:
        """About how many words there are."""
        return self.present[" "] + self.present["\n"]

    @cached_property
    def sample(self) -> list[str]:
        """The keys of some words, from all over the corpus."""
        stretches = (
            self.text[start : start + 2000] for start in range(0, len(self.text), max(2000, len(self.text) // 50))
        )
        text = "".join(stretches)
        return list(filter(None, (word.strip(f"{self.marks}'") for word in key_of(text).split())))

    @cached_property
    def words(self) -> dict[str, int]:
        """The count of each word by its key, whatever marks stand around it."""
        keys = "\n".join(self.chunks).lower()
        for mark in set(QUOTES + MODIFIERS).intersection(self.present):
            keys = keys.replace(mark, "'")
        counts: dict[str, int] = {}
        edges = f"{self.marks}'"
        for key, count in zip(keys.split("\n"), self.chunks.values(), strict=False):
            key = key.strip(edges)
            counts[key] = counts.get(key, 0) + count
        return counts
