"""Noticing raw text given to a model that was trained on prepared text and does not remember how."""

import string
from collections.abc import Callable

import numpy as np

from lrlm_core.errors import LrlmError
from lrlm_core.text.reading import Document
from lrlm_core.text.tokens import EOS, MARKERS, Tokens, lexicon_of
from lrlm_core.text.vocabulary import OpenVocabulary, Vocabulary

_MARKS = string.punctuation + "“”‘’«»…–—"
_SENTENCE_MARKS = '.,;:!?"()“”'
_SAMPLE = 3000  # Tokens, spread over the text.
_SUSPECT_SHARE = 0.03
_RARE = 0.02  # A habit that fewer of the model's words show is not the model's own.


def _unknown_forms(vocabulary: Vocabulary, tokens: Tokens, clean: Callable[[str], str]) -> list[int]:
    """The text's words that the model lacks only because `clean` has not been applied to them."""
    if vocabulary.subwords:
        letters = set("".join(vocabulary.subwords.fitted_pieces))
        words = list(enumerate(tokens.words))[len(MARKERS) :]
        return [index for index, word in words if not letters >= set(word) and letters >= set(clean(word))]
    unknown = np.flatnonzero(vocabulary.find(tokens.lexicon) < 0).tolist()
    changed = {index: cleaned for index in unknown if (cleaned := clean(tokens.words[index])) != tokens.words[index]}
    forms = list(set(changed.values()).difference(MARKERS, [""]))
    found = vocabulary.find(lexicon_of(forms))[len(MARKERS) :]
    known = {"", *(form for form, index in zip(forms, found, strict=True) if index >= 0)}
    return [index for index, cleaned in changed.items() if cleaned in known]


def _share(vocabulary: Vocabulary, habit: Callable[[str], bool]) -> float:
    words = vocabulary.subwords.fitted_pieces if vocabulary.subwords else vocabulary.words[len(MARKERS) :]
    words = [word for word in words if word[0] not in "<[!#"]  # Such as <noise>, [laughter] and !SIL.
    return sum(map(habit, words)) / max(1, len(words))


def require_like_training(vocabulary: Vocabulary, tokens: Tokens) -> None:
    if vocabulary.preparation:
        return
    if isinstance(vocabulary, OpenVocabulary) and vocabulary.spelling:
        vocabulary = vocabulary.spelling
    if len(tokens.ids) > 2 * _SAMPLE:
        sample = tokens.ids[np.linspace(0, len(tokens.ids) - 1, _SAMPLE, dtype=int)]
        tokens = Tokens.split([Document("a sample", " ".join(tokens.lexicon[i] for i in sample.tolist() if i != EOS))])
    least = max(2, _SUSPECT_SHARE * int(tokens.lengths.sum()))

    def suspects(change_case: Callable[[str], str], marks: str) -> list[int]:
        found = _unknown_forms(vocabulary, tokens, lambda word: change_case(word).strip(marks))
        return found if found and tokens.counts[found].sum() >= least else []

    if not (suspects(str.lower, _MARKS) or suspects(str.upper, _MARKS)):
        return
    lower_cased = _share(vocabulary, lambda word: word != word.lower()) < _RARE
    in_capitals = not lower_cased and _share(vocabulary, lambda word: word != word.upper()) < _RARE
    detached = _share(vocabulary, lambda word: word[-1] in _SENTENCE_MARKS and word[:-1].isalpha()) < _RARE
    if found := suspects(str.lower if lower_cased else str.upper if in_capitals else str, _MARKS if detached else ""):
        share = tokens.counts[found].sum() / tokens.lengths.sum()
        examples = ", ".join(repr(tokens.words[index]) for index in found[:3])
        remedy = (
            "Put it in capitals, as the model's is" if in_capitals else "Run `lrlm prepare` on it, train with --prepare"
        )
        raise LrlmError(
            f"the text was not prepared like the model's training text: {share:.0%} of its words, such as "
            f"{examples}, are unknown only for their case or punctuation. {remedy}, or pass --as-is to go on regardless"
        )
