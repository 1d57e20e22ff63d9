"""Following a text word by word with any model, and with a mixture of different units."""

import numpy as np

from lrlm_core._support.arrays import Floats
from lrlm_core.decoding.prediction import Predictor, Suggestion
from lrlm_core.mixing import gate
from lrlm_core.mixing.word_mixture import WordMixture
from lrlm_core.model import Model
from lrlm_core.text.tokens import MARKERS, UNK


class MixturePredictor:
    """Each model proposes words, and all of them score each proposal. None stands for the sentence's end."""

    def __init__(self, model: WordMixture) -> None:
        self._model, self._members = model, [Predictor(member) for member in model.models]
        self._history: list[Floats] = []  # Each model's score for each word of the sentence so far.

    def restart(self) -> None:
        self._history = []
        for member in self._members:
            member.restart()

    def _parts(self, word: str | None) -> Floats:
        parts = np.array([member.log_prob(word) for member in self._members])
        lacking = [word is not None and member.lacks(word) for member in self._members]
        return parts + np.where(lacking, parts[self._model.speller], 0)

    def _weights(self) -> Floats:
        rows = np.array([*self._history[-gate.LOOK_BACK :], np.zeros(len(self._members))])
        return self._model.weights_at(rows, np.arange(len(rows)) == 0)[-1]

    def log_prob(self, word: str | None) -> float:
        return float(gate.mixed(self._parts(word)[None], self._weights())[0])

    def follow(self, word: str | None) -> None:
        self._history = [] if word is None else [*self._history, self._parts(word)]
        for member in self._members:
            member.follow(word)

    def suggest(self, prefix: str, count: int) -> list[Suggestion]:
        words = {word for member in self._members for word, _ in member.suggest(prefix, 2 * count)}
        scored = (Suggestion(word, 10.0 ** self.log_prob(word)) for word in words)
        return sorted(scored, key=lambda each: (-each.probability, each.word))[:count]

    def draw(self, random: np.random.Generator, temperature: float) -> str | None:
        word = self._members[random.choice(len(self._members), p=self._weights())].draw(random, temperature)
        return self._members[self._model.speller].draw(random, temperature) if word == MARKERS[UNK] else word


def predictor_of(model: Model) -> Predictor | MixturePredictor:
    return MixturePredictor(model) if isinstance(model, WordMixture) else Predictor(model)
