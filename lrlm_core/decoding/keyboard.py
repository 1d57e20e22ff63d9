"""What a model is worth to someone typing on a keyboard that offers suggestions."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lrlm_core._support.arrays import Ints
from lrlm_core._support.settings import Settings, option
from lrlm_core.decoding.prediction import END, Predictor
from lrlm_core.evaluation.bootstrap import Bootstrap
from lrlm_core.model import Model
from lrlm_core.text.tokens import Tokens, first_words


@dataclass(frozen=True)
class KeyboardSettings(Settings):
    words: int = option(2000, int, "type the first sentences, up to about this many words", low=1)
    suggestions: int = option(3, int, "how many the keyboard shows", low=1, high=20)
    any_word: bool = option(False, bool, "let a subword model offer words that it was not trained on")


class Typing(NamedTuple):
    """Counts for each sentence."""

    words: Ints
    first_right: Ints  # Words that were the first suggestion before any letter was typed.
    offered: Ints  # Words that were among the suggestions then.
    keys_unaided: Ints  # A key for each letter and for the space or line end.
    keys_aided: Ints


class Typed(NamedTuple):
    """What `keyboard` gives. The shares are of the keys, or of the words."""

    keystrokes_saved: float
    low: float  # Its 95% interval over sentences.
    high: float
    next_word_accuracy: float  # The word was the first suggestion before any letter was typed.
    next_word_offered: float
    words: int
    milliseconds_per_key: float  # The median.


def type_out(model: Model, tokens: Tokens, suggestions: int = 3, any_word: bool = False) -> tuple[Typing, float]:
    """The typist taps a word as soon as it is offered, which costs one key and includes the space.

    It also gives the median milliseconds from one key's suggestions to the next's.
    """
    predictor, rows, times = Predictor(model, any_word), [], [time.perf_counter()]
    for line, goes_on in zip(tokens.lines(), np.diff(tokens.documents, prepend=-1) == 0, strict=True):
        if goes_on:
            predictor.follow(END)
        else:
            predictor.restart()
        words = line.split(" ")
        first_right = offered = keys = 0
        for word in words:
            typed = 0
            while typed < len(word):
                shown = [suggestion.word for suggestion in predictor.suggest(word[:typed], suggestions)]
                times.append(time.perf_counter())
                if word in shown:
                    first_right += not typed and word == shown[0]
                    offered += not typed
                    break
                typed += 1
            keys += typed + 1
            predictor.follow(word)
        rows.append((len(words), first_right, offered, len(line) + 1, keys))
    return Typing(*np.array(rows).T), 1000 * float(np.median(np.diff(times)))


def measure(model: Model, tokens: Tokens, settings: KeyboardSettings) -> Typed:
    typing, milliseconds = type_out(model, first_words(tokens, settings.words), settings.suggestions, settings.any_word)
    bootstrap, words = Bootstrap(np.arange(len(typing.words)), typing.words, 1000, 1), int(typing.words.sum())
    (saved,) = bootstrap.ratios([typing.keys_unaided - typing.keys_aided], typing.keys_unaided)
    shares = (float(counts.sum() / words) for counts in (typing.first_right, typing.offered))
    return Typed(*bootstrap.interval(saved), next(shares), next(shares), words, milliseconds)
