"""An n-gram of characters that imitates a network, to lead a search in which the network would be too slow to ask."""

from collections.abc import Iterable, Iterator
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np

from lrlm_core._support import parallel
from lrlm_core.decoding import sampling
from lrlm_core.decoding.known import typical_words
from lrlm_core.model import Model
from lrlm_core.ngram.model import NgramModel, NgramSettings
from lrlm_core.text import reading
from lrlm_core.text.tokens import MARKERS, Tokens
from lrlm_core.text.vocabulary import VocabularySettings

_ORDER = 8
_WORDS = 25_000  # Of each of the two texts.
_WORK = 5e10  # The most words that a network writes, times its weights.
_LINE, _LONGEST_SENTENCE = 8, 100  # In words, and in tokens.
_made = WeakKeyDictionary[Model, NgramModel]()  # A program may decode one utterance at a time.


def character_ngram(lines: Iterable[str], order: int) -> NgramModel:
    training = NgramModel.tokenise(Tokens.split(reading.read(lines)), VocabularySettings("char"), None, None, None)
    return NgramModel.fit(training, NgramSettings(order=order))


def _written_by(network: Model) -> Iterator[str]:
    """This shows which words follow which."""
    left = min(_WORDS, _WORK / max(1, sum(array.size for array in network.arrays().values())))
    for line in sampling.sample(network, _WORDS, 1, 1.0, _LONGEST_SENTENCE, as_document=False):
        words = [word for word in line.split() if word.isprintable() and word not in MARKERS]
        yield " ".join(words)
        if (left := left - max(1, len(words))) <= 0:
            return


def _known_to(model: Model) -> Iterator[str]:
    """Every known word at least once, and common ones in proportion, in a random order."""
    counted = typical_words(model).counted
    scale = min(1, _WORDS / max(1, sum(counted.values())))
    repeats = np.ceil(np.fromiter(counted.values(), float) * scale).astype(int)
    words = np.random.default_rng(1).permutation(np.array(list(counted), object).repeat(repeats))
    return (" ".join(words[start:stop]) for start, stop in parallel.spans(len(words), _LINE))


def stand_in_for(model: Model) -> NgramModel:
    if model not in _made:
        heaviest, _ = max(model.parts(), key=lambda part: part[1])
        _made[model] = character_ngram(chain(_written_by(heaviest), _known_to(model)), _ORDER)
    return _made[model]
