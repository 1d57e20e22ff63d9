"""Two seeded artificial languages, whose every word has a known probability.

A word's class depends on the classes of the two words before it. Within its class the word is either the previous
word's habitual partner or a draw from a Zipf distribution. Punctuation is added afterwards and affects no word.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

import numpy as np

from lrlm_core._support.arrays import Floats, Ints, offsets_of

Kind = Literal["agglutinating", "isolating"]

_CLASSES = 24
_END = _CLASSES  # As a class, and as the class before a sentence.
_PARTNER_SHARE = 0.25
_END_SHARE = 0.1
_SHORTEST = 4  # With fewer words, sentences would often repeat.
_SYLLABLES = [consonant + vowel for consonant in "bdfghklmnpstvwz" for vowel in "aeiou"]


def _syllables(number: int) -> str:
    """A different string for each number, the shortest first."""
    rest, last = divmod(number, len(_SYLLABLES))
    return (_syllables(rest - 1) if rest else "") + _SYLLABLES[last]


class Language:
    """A word is numbered `rank * _CLASSES + class`; -1 ends a sentence."""

    def __init__(self, kind: Kind, words: int, seed: int) -> None:
        self._kind, self._words, self._seed = kind, words, [seed, len(kind)]
        random = np.random.default_rng([*self._seed, 0])
        nearer, further = random.normal(size=(2, _CLASSES + 1, _CLASSES))
        odds = np.exp(1.6 * nearer + 1.1 * further[:, None])
        self._transitions = odds / odds.sum(axis=2, keepdims=True)  # By the class before last, and the last.
        stems = max(100, words // (60 if kind == "agglutinating" else 400))
        zipf = np.tile(np.arange(1.0, stems + 1) ** -(1.15 if kind == "agglutinating" else 1.3), (_CLASSES, 1))
        if kind == "isolating":
            zipf[::2, 4:] = 0  # Half of its classes are a few short function words.
        self._within = zipf / zipf.sum(axis=1, keepdims=True)
        self._cumulative = np.cumsum(self._within, axis=1) + np.arange(_CLASSES)[:, None]
        self._commas = random.random(_CLASSES) ** 4 / 2

    def _rank(self, classes: Ints, quantiles: Floats) -> Ints:
        stems = self._within.shape[1]
        return np.searchsorted(self._cumulative.ravel(), classes + quantiles * (1 - 1e-9) + 1e-10) - classes * stems

    def _partner(self, previous: Ints, classes: Ints) -> Ints:
        return self._rank(classes, ((previous + 2) * 0.6180339887 + classes * 0.4142135623) % 1) * _CLASSES + classes

    def _spell(self, word: int) -> str:
        if self._kind == "isolating":
            return _syllables(word)
        rank, word_class = divmod(word, _CLASSES)
        prefix, suffix = divmod(word_class, 4)
        return ("um", "aba", "isi", "ezi", "oku", "ili")[prefix] + _syllables(rank + 9) + ("", "yo", "ri", "ca")[suffix]

    @cached_property
    def _sentences(self) -> Ints:
        random = np.random.default_rng([*self._seed, 1])
        lengths = _SHORTEST - 1 + random.geometric(_END_SHARE, round(self._words / (_SHORTEST - 1 + 1 / _END_SHARE)))
        starts = offsets_of(lengths + 1)
        text = np.full(starts[-1], -1)
        thresholds = np.cumsum(self._transitions, axis=2)[..., :-1]
        for position in range(lengths.max()):
            at = starts[:-1][lengths > position] + position
            before, last = (text[at - back] % _CLASSES if position >= back else _END for back in (2, 1))
            classes = (thresholds[before, last] < random.random((len(at), 1))).sum(axis=1)
            drawn = self._rank(classes, random.random(len(at))) * _CLASSES + classes
            text[at] = np.where(random.random(len(at)) < _PARTNER_SHARE, self._partner(text[at - 1], classes), drawn)
        return text

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {self._spell(word): word for word in np.unique(self._sentences)[1:].tolist()}

    def text(self) -> str:
        """A sentence on each line, with capitals and punctuation."""
        random, words = np.random.default_rng([*self._seed, 2]), self._sentences
        which = np.unique(words, return_inverse=True)[1]
        spelt = np.array(["", *self._numbers], object)[which]
        chances = random.random(len(words))
        after = np.where(chances < self._commas[words % _CLASSES], ", ", " ").astype(object)
        after[words < 0] = "\n"
        final = np.roll(words < 0, -1)
        after[final] = np.where(chances[final] < 0.15, "?", ".")
        return "".join(line.capitalize() + "\n" for line in "".join((spelt + after).tolist()).splitlines())

    def log_probs(self, sentences: Iterable[str], vocabulary: Iterable[str] | None = None) -> Floats:
        """The true log10-probability of each word and sentence end of lower-case, unpunctuated sentences from `text`.

        With a vocabulary, each is conditional on the word being in it: a model that leaves unknown words out does not
        pay for them, so only this is a floor for it.
        """
        numbered = [[*map(self._numbers.__getitem__, sentence.split()), -1] for sentence in sentences]
        words = np.concatenate(numbered)
        positions = np.concatenate([np.arange(len(sentence)) for sentence in numbered])
        before, last = (np.where(positions >= back, np.roll(words, back) % _CLASSES, _END) for back in (2, 1))
        ending = np.where(positions >= _SHORTEST, _END_SHARE, 0)
        by_class = self._transitions[before, last] * (1 - ending)[:, None]
        partners = self._partner(np.roll(words, 1)[:, None], np.arange(_CLASSES))
        rows, (ranks, classes) = np.arange(len(words)), np.divmod(words, _CLASSES)
        within = (1 - _PARTNER_SHARE) * self._within[classes, ranks] + _PARTNER_SHARE * (
            partners[rows, classes] == words
        )
        probabilities = np.where(words < 0, ending, by_class[rows, classes] * within)
        if vocabulary is not None:
            known = np.zeros(self._within.size)
            known[[self._numbers[word] for word in vocabulary if word in self._numbers]] = 1
            mass = (self._within * known.reshape(-1, _CLASSES).T).sum(axis=1)
            probabilities /= ending + (by_class * ((1 - _PARTNER_SHARE) * mass + _PARTNER_SHARE * known[partners])).sum(
                1
            )
        return np.log10(probabilities).astype(np.float32)
