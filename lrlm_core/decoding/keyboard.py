"""What a model is worth to someone typing on a keyboard that offers suggestions."""

from typing import NamedTuple

import numpy as np

from lrlm_core._support.arrays import Ints
from lrlm_core.decoding.word_prediction import predictor_of
from lrlm_core.model import Model
from lrlm_core.text.tokens import Tokens


class Typing(NamedTuple):
    """Counts for each sentence."""

    words: Ints
    first_right: Ints  # Words that were the first suggestion before any letter was typed.
    offered: Ints  # Words that were among the suggestions then.
    keys_unaided: Ints  # A key for each letter and for the space or line end.
    keys_aided: Ints


def type_out(model: Model, tokens: Tokens, suggestions: int = 3) -> Typing:
    """The typist taps a word as soon as it is offered, which costs one key and includes the space."""
    predictor = predictor_of(model)
    rows = []
    for line, goes_on in zip(tokens.lines(), np.diff(tokens.documents, prepend=-1) == 0, strict=True):
        if goes_on:
            predictor.follow(None)
        else:
            predictor.restart()
        words = line.split(" ")
        first_right = offered = keys = 0
        for word in words:
            typed = 0
            while typed < len(word):
                shown = [suggestion.word for suggestion in predictor.suggest(word[:typed], suggestions)]
                if word in shown:
                    first_right += not typed and word == shown[0]
                    offered += not typed
                    break
                typed += 1
            keys += typed + 1
            predictor.follow(word)
        rows.append((len(words), first_right, offered, len(line) + 1, keys))
    return Typing(*np.array(rows).T)
