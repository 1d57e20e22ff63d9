"""A mixture of models with different units, word by word."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lrlm_core._support.arrays import Floats, Ids, Mask
from lrlm_core.errors import LrlmError
from lrlm_core.mixing import gate, reading
from lrlm_core.mixing.combination import Combination
from lrlm_core.model import Model, Passage, Scored, State
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.tokens import BOS, EOS, MARKERS, UNK, Tokens, previous_tokens
from lrlm_core.text.vocabulary import OpenVocabulary


class Places(NamedTuple):
    """A state of `advance`."""

    states: tuple[Hashable, ...]  # Each model's.
    recent: tuple[tuple[float, ...], ...] = ()  # Each model's score for the last words of the sentence.


def whole_words(log_probs: Floats, boundaries: Floats, starts: Mask, opens_sentence: Mask) -> Floats:
    """`Model.whole_words` for each word of a text. If the next word paid for its end, a mixture could avoid that.

    The arrays have an entry for each token; `starts` marks those that begin a word.
    """
    ends = np.where(opens_sentence, 0, boundaries)[starts]  # Of the word before each.
    with np.errstate(invalid="ignore"):
        words = np.add.reduceat(log_probs, np.flatnonzero(starts), dtype=np.float64) - ends + np.roll(ends, -1)
    return np.where(np.isnan(words), -np.inf, words)


def _by_word(model: Model, text: Tokens, adapt: bool) -> Floats:
    ids = model.vocabulary.encode(text).ids
    if np.count_nonzero(starts := model.vocabulary.word_starts(ids)) != len(text.ids):
        raise LrlmError(f"{model.family} has pieces that span words, so it cannot be mixed word by word")
    log_probs, boundaries = reading.read(model, Passage.of(text, ids, model.vocabulary.boundary), adapt)
    assert boundaries is not None
    return whole_words(log_probs, boundaries, starts, previous_tokens(ids) == BOS)


class WordMixture(Combination):
    """It gives any word a probability. A word model's share for <unk> is spelt out by the `speller`."""

    family = "word-mixture"

    def __init__(self, models: Sequence[Model], weights: Sequence[float] | None = None) -> None:
        self.speller = next(index for index, model in enumerate(models) if model.vocabulary.subwords)
        preparations = [model.vocabulary.preparation for model in models if model.vocabulary.preparation]
        shared = Preparation.shared_by(preparations) if preparations else None
        super().__init__(
            OpenVocabulary.like(replace(models[self.speller].vocabulary, preparation=shared)), models, weights
        )

    @property
    def weights(self) -> list[float]:
        """Where they depend on the context, these are their means on the validation text."""
        shares: dict[int, float] = {}
        groups = self.info.get("groups", [[index] for index in range(len(self.models))])
        for group, model, weight in zip(groups, self.models, self.info["weights"], strict=True):
            shares |= dict(zip(group, np.multiply(weight, model.info["weights"] if group[1:] else [1]), strict=True))
        return [float(shares[index]) for index in sorted(shares)]

    def _parts(self, text: Tokens, adapt: bool) -> Floats:
        """A row for each word and sentence end, and a column for each model."""
        spelt = {i: _by_word(model, text, adapt) for i, model in enumerate(self.models) if model.vocabulary.subwords}
        for index, model in enumerate(self.models):
            if index not in spelt:
                ids = model.vocabulary.encode(text).ids
                spelling = np.where(ids == UNK, spelt[self.speller], 0)
                spelt[index] = reading.log_probs(model, text, ids, adapt) + spelling
        return np.column_stack([spelt[index] for index in range(len(self.models))])

    def weights_at(self, parts: Floats, first: Mask) -> Floats:
        """For each row of `parts`, from the rows before it. `first` marks the rows that start a sentence."""
        if "gate" not in self.info:
            return np.tile(self.info["weights"], (len(parts), 1))
        return gate.weights(np.array(self.info["gate"]), gate.features(parts, first))

    def fit_weights(self, valid: Tokens) -> None:
        parts, first = self._parts(valid, adapt=False), previous_tokens(valid.ids) == BOS
        self.info["gate"] = gate.fit(parts, gate.features(parts, first)).tolist()
        self.info["weights"] = self.weights_at(parts, first).mean(axis=0).tolist()

    def _mixed(self, passage: Passage, adapt: bool) -> Scored:
        assert passage.text is not None
        parts = self._parts(passage.text, adapt)
        return Scored(gate.mixed(parts, self.weights_at(parts, np.roll(passage.ids, 1) == EOS)).astype(np.float32))

    def read(self, passage: Passage) -> Scored:
        return self._mixed(passage, adapt=False)

    def read_adapting(self, passage: Passage, rate: float) -> Scored:
        """Each model adapts on its own unit, with its own cache."""
        return self._mixed(passage, adapt=True)

    def begin(self) -> Places:
        return Places(tuple(model.begin() for model in self.models))

    def starts_sentence(self, state: Places) -> bool:
        return not state.recent

    def weights_after(self, state: Places) -> Floats:
        rows = np.array([*state.recent, np.zeros(len(self.models))])
        return self.weights_at(rows, np.arange(len(rows)) == 0)[-1]

    def _parts_after(self, state: Places, words: Sequence[str]) -> Floats:
        pairs = zip(self.models, state.states, strict=True)
        parts = np.column_stack([model.whole_words(own, words) for model, own in pairs])
        for index, model in enumerate(self.models):
            if not model.vocabulary.subwords:
                lacking = list(map(model.vocabulary.lacks, words))
                parts[lacking, index] += parts[lacking, self.speller]
        return parts

    def whole_words(self, state: Places, words: Sequence[str]) -> Floats:
        return gate.mixed(self._parts_after(state, words), self.weights_after(state))

    def advance(self, state: Places, word: str) -> tuple[float, Places]:
        log_prob = 0.0
        for each in self.models[self.speller].vocabulary.prepared(word):
            parts = self._parts_after(state, [each])
            log_prob += float(gate.mixed(parts, self.weights_after(state))[0])
            recent = () if each == MARKERS[EOS] else (*state.recent, tuple(parts[0].tolist()))[-gate.LOOK_BACK :]
            pairs = zip(self.models, state.states, strict=True)
            state = Places(tuple(model.advance(own, each)[1] for model, own in pairs), recent)
        return log_prob, state

    def log_probs(self, ids: Ids) -> Floats:
        raise LrlmError("a mixture of different units has no list of tokens; give it text, with `score`")

    def step(self, states: Sequence[State], tokens: Sequence[int]) -> tuple[list[State], Floats]:
        raise LrlmError("a mixture of different units has no list of tokens; ask it for words, with `predict`")
