"""Noticing raw text given to a model that was trained on prepared text and does not remember how."""

import string
from collections.abc import Callable

import numpy as np

from lrlm_core.errors import LrlmError
from lrlm_core.text.tokens import MARKERS, Tokens, lexicon_of
from lrlm_core.text.vocabulary import Vocabulary

_MARKS = string.punctuation + "“”‘’«»…–—"
_SENTENCE_MARKS = '.,;:!?"()“”'
_SUSPECT_SHARE = 0.03
_RARE = 0.02  # A habit that fewer of the model's words show is not the model's own.


def _unknown_forms(vocabulary: Vocabulary, tokens: Tokens, clean: Callable[[str], str]) -> list[int]:
    """The text's words that the model lacks only because `clean` has not been applied to them."""
    if vocabulary.subwords:
        letters = set(b"".join(vocabulary.subwords.spellings[len(MARKERS) + 256 :]).decode())
        words = list(enumerate(tokens.words))[len(MARKERS) :]
        return [index for index, word in words if not letters >= set(word) and letters >= set(clean(word))]
    unknown = np.flatnonzero(vocabulary.find(tokens.lexicon) < 0).tolist()
    changed = {index: cleaned for index in unknown if (cleaned := clean(tokens.words[index])) != tokens.words[index]}
    forms = list(set(changed.values()).difference(MARKERS, [""]))
    found = vocabulary.find(lexicon_of(forms))[len(MARKERS) :]
    known = {"", *(form for form, index in zip(forms, found, strict=True) if index >= 0)}
    return [index for index, cleaned in changed.items() if cleaned in known]


def _share(vocabulary: Vocabulary, habit: Callable[[str], bool]) -> float:
    words = vocabulary.words[len(MARKERS) + (256 if vocabulary.subwords else 0) :]
    return sum(map(habit, words)) / max(1, len(words))


def require_like_training(vocabulary: Vocabulary, tokens: Tokens) -> None:
    if vocabulary.preparation:
        return
    least = max(2, _SUSPECT_SHARE * (len(tokens.ids) - len(tokens)))

    def suspects(lower: bool, marks: str) -> list[int]:
        found = _unknown_forms(vocabulary, tokens, lambda word: (word.lower() if lower else word).strip(marks))
        return found if found and tokens.counts[found].sum() >= least else []

    if not suspects(True, _MARKS):
        return
    lower_cased = _share(vocabulary, lambda word: word != word.lower()) < _RARE
    detached = _share(vocabulary, lambda word: word[-1] in _SENTENCE_MARKS and word[:-1].isalpha()) < _RARE
    if found := suspects(lower_cased, _MARKS if detached else ""):
        examples = ", ".join(repr(tokens.words[index]) for index in found[:3])
        raise LrlmError(
            f"the text was not prepared like the model's training text: {tokens.counts[found].sum():,} tokens, such as "
            f"{examples}, are unknown only for their capitals or punctuation. Run `lrlm prepare` on it, train with "
            "--prepare, or pass --as-is to go on regardless"
        )
