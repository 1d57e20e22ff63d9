"""The steps from raw lines to tokens, by a corpus' spelling or by the rules that an older model stored."""

from collections import Counter
from functools import lru_cache, partial

import regex

from lrlm_core.text import characters, segmenting, sentences
from lrlm_core.text.apostrophes import Apostrophes
from lrlm_core.text.preparation import Preparation, Spelling
from lrlm_core.text.reading import Document
from lrlm_core.text.tokens import MARKERS, Tokens
from lrlm_core.text.words import Detached, Tokeniser
lazy from lrlm_core.text import first_rules

_BEFORE_CAPITAL = regex.compile(r":(?<=\p{Ll}:)(?=\p{Lu})")  # As in uthe:Yebo, which is never one word.


class Rules:
    finished = sentences.FINISHED

    def __init__(self, preparation: Preparation) -> None:
        self.spelling = preparation.spelling or Spelling()
        self._apostrophes, self._tokeniser = Apostrophes(self.spelling), Tokeniser(preparation, self.spelling)

    def normalise(self, text: str) -> tuple[str, Counter[str], Counter[str]]:
        return characters.normalise(text)

    def mark_letters(self, text: str, present: Counter[str]) -> str:
        """Before paragraphs are split, since a quotation may span sentences."""
        text = self._apostrophes.mark(text, present)
        return _BEFORE_CAPITAL.sub(": ", text) if present[":"] and ":" not in self.spelling.at_end else text

    def splitter(self, present: Counter[str]) -> sentences.Split:
        return sentences.splitter(self.spelling, "".join(present))

    def tokenise(self, document: Document) -> tuple[Tokens, Detached]:
        """A sentence for each line."""
        chunks = Tokens.split([document._replace(text=segmenting.segment(document.text, self.spelling.unspaced))])
        words, detached = self._tokeniser.tokenise(chunks.words[len(MARKERS) :], chunks.counts[len(MARKERS) :].tolist())
        return chunks.replaced(self._apostrophes.spell("\n".join([*words, ""]))), detached

    def start_of_word(self, typed: str) -> str:
        """Letters that are typed of a word. Any mark among them is taken for a letter."""
        text = self._tokeniser.fold(characters.normalise(typed)[0].strip())
        for mark in characters.QUOTES:
            text = text.replace(mark, self.spelling.apostrophe)
        return self._apostrophes.spell(text)


class FirstRules(Rules):
    """Those of lrlm 0.1, which normalised after it split."""

    def __init__(self, preparation: Preparation) -> None:
        self._first, self._lower, self.finished = first_rules, preparation.case == "lower", first_rules.FINISHED
        self._tokenise = partial(first_rules.tokenise, lower=self._lower, punctuation=preparation.punctuation == "keep")

    def normalise(self, text: str) -> tuple[str, Counter[str], Counter[str]]:
        return text, Counter(), Counter()

    def mark_letters(self, text: str, present: Counter[str]) -> str:
        return text

    def splitter(self, present: Counter[str]) -> sentences.Split:
        return self._first.split_sentences

    def tokenise(self, document: Document) -> tuple[Tokens, Detached]:
        chunks = Tokens.split([document._replace(text=self._first.normalise(document.text))])
        return chunks.rewrite(self._tokenise), Detached(Counter(), Counter(), Counter())

    def start_of_word(self, typed: str) -> str:
        return self._first.fold(self._first.normalise(typed).strip(), lower=self._lower)


@lru_cache(16)
def rules_for(preparation: Preparation) -> Rules:
    return FirstRules(preparation) if preparation.first_rules else Rules(preparation)
