"""A speech recogniser's labels, and how they spell a model's words."""

import os
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from lrlm_core._support import notes
from lrlm_core._support.files import StrPath
from lrlm_core.errors import LrlmError
from lrlm_core.text import alphabet, reading
from lrlm_core.text.characters import MODIFIERS, QUOTES
from lrlm_core.text.findings import tally
from lrlm_core.text.subwords import WORD_START
from lrlm_core.text.words import is_word

Given = StrPath | Sequence[str] | Mapping[str, int]

_SPACES = "|", " "
_LEAST_SPELT, _WELL_SPELT = 0.5, 0.9  # Shares of the model's words.


def _in_order(given: Given, language: str | None) -> list[str]:
    if isinstance(given, str | os.PathLike):
        name, given = str(given), alphabet.from_json(given, reading.read_file(given).text, language)
        added = Path(name).with_name("added_tokens.json")  # Transformers lists <s> and </s> there.
        if isinstance(given, dict) and added.is_file():
            given = given | alphabet.from_json(added, reading.read_file(added).text, language)
    if isinstance(given, Mapping):
        if set(map(type, given.values())) - {int} or sorted(given.values()) != list(range(len(given))):
            raise LrlmError("the labels must be numbered from 0, with no gap and no number twice, as in a vocab.json")
        given = sorted(given, key=given.__getitem__)
    if not isinstance(given, Sequence) or not all(isinstance(label, str) for label in given):
        raise LrlmError("the labels must be a vocab.json, or a list of strings in the order of the emissions' columns")
    return list(given)


class Labels:
    """The blank and other tags, such as <unk>, spell nothing. `|` or a space ends a word."""

    def __init__(self, given: Given, language: str | None = None) -> None:
        self.names = names = _in_order(given, language)
        self.silent = [index for index, name in enumerate(names) if not name or alphabet.is_tag(name)]
        self.silent = self.silent or [index for index, name in enumerate(names) if name in ("_", "-")][:1]
        self.spaces = [index for index, name in enumerate(names) if name in _SPACES]
        self.voiced = sorted(set(range(len(names))).difference(self.silent, self.spaces))
        self.letters = [names[index] for index in self.voiced]
        if not self.silent:
            raise LrlmError("the labels have no blank; name it <pad> or <blank>")
        if any(len(name) > 1 and name.startswith((WORD_START, "##")) for name in self.letters):
            raise LrlmError("the labels are word pieces, and lrlm decodes letters with `|` between words")
        if not self.spaces or not self.letters or any(name.split() != [name] for name in self.letters):
            raise LrlmError("the labels must be letters, with `|` or a space to end a word")
        if len(set(self.letters)) < len(self.letters):
            raise LrlmError(f"the label {Counter(self.letters).most_common(1)[0][0]!r} is listed twice")
        self._characters = set("".join(self.letters))

    @cached_property
    def _apostrophes(self) -> dict[int, str]:
        """Labels have one way to write it, which need not be the text's."""
        own = [mark for mark in QUOTES + MODIFIERS if mark in self._characters]
        return {ord(mark): own[0] for mark in QUOTES + MODIFIERS if own and mark not in own}

    def spelling_of(self, word: str) -> str:
        """In the labels' case, with their apostrophe, and with accents apart if the labels have them so."""
        if self._characters.issuperset(word):
            return word
        word = word.translate(self._apostrophes)
        for cased in (word, word.lower(), word.upper()):
            spelt = "".join(c if c in self._characters else unicodedata.normalize("NFD", c) for c in cased)
            if self._characters.issuperset(spelt):
                return spelt
        return word

    def can_spell(self, spelling: str) -> bool:
        return self._characters.issuperset(spelling)

    def split(self, spelling: str) -> list[str] | None:
        """Into labels, the longest first."""
        labels, longest_first = [], sorted(self.letters, key=len, reverse=True)
        while spelling:
            if not (label := next(filter(spelling.startswith, longest_first), None)):
                return None
            labels.append(label)
            spelling = spelling[len(label) :]
        return labels

    def spellings(self, counted: Mapping[str, int]) -> dict[str, str]:
        """The words that the labels can spell, by their spelling. Of two that are spelt alike, the commoner."""
        spelt, total, lost = {}, 0, Counter[str]()
        for word in sorted(counted, key=counted.__getitem__):
            if self.can_spell(spelling := self.spelling_of(word)):
                spelt[spelling] = word
                total += counted[word]
            elif is_word(word) and not alphabet.is_tag(word):
                lost[min(set(spelling) - self._characters)] += counted[word]
        if (share := total / max(1, total + lost.total())) < _WELL_SPELT:
            fact = f"the labels can spell {share:.0%} of the model's text; they lack {tally(lost)}"
            if share < _LEAST_SPELT:
                raise LrlmError(f"{fact}. Give the labels of this language's recogniser, or train with --alphabet")
            notes.tell(f"note: {fact}")
        return spelt
