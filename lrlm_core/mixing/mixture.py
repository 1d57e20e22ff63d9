"""A weighted mixture of models of any families, token by token."""

from collections.abc import Iterator, Sequence

import numpy as np

from lrlm_core._support.arrays import Floats, Ids
from lrlm_core._support.drawing import pick
from lrlm_core._support.files import StrPath
from lrlm_core.errors import LrlmError
from lrlm_core.mixing import merging
from lrlm_core.mixing.combination import Combination
from lrlm_core.mixing.reading import rate_of
from lrlm_core.mixing.union import Member, union_of
from lrlm_core.mixing.weights import mixed_log_probs, optimal_weights
from lrlm_core.model import Model, Passage, Scored, State
from lrlm_core.ngram.model import NgramModel
from lrlm_core.text.tokens import BOS, EOS, UNK, Tokens


class Mixture(Combination):
    """Of one unit. Its vocabulary is the union of its models'; `Member` says what a model gives to words it lacks."""

    family = "mixture"

    def __init__(self, models: Sequence[Model], weights: Sequence[float] | Floats | None = None) -> None:
        super().__init__(union_of([model.vocabulary for model in models]), models, weights)
        self._members = [Member.of(self.vocabulary, model.vocabulary) for model in models]

    def fit_weights(self, valid: Tokens) -> None:
        ids, _, scored = self.vocabulary.encode(valid)
        parts = self._parts(Passage.of(valid, ids), adapt=False)
        self.info["weights"] = optimal_weights([part.log_probs[scored] for part in parts])

    def _parts(self, passage: Passage, adapt: bool) -> list[Scored]:
        """Only models of subwords are asked for boundaries, and theirs are the mixture's own tokens."""
        parts = []
        for model, member in zip(self.models, self._members, strict=True):
            own = passage._replace(ids=member.own_ids[passage.ids])
            scored = model.read_adapting(own, rate_of(model)) if adapt else model.read(own)
            parts.append(scored._replace(log_probs=scored.log_probs + member.log_shares[passage.ids]))
        return parts

    def _mixed(self, parts: Sequence[Scored]) -> Scored:
        return Scored(*(mixed_log_probs(own, self.weights) for own in zip(*parts, strict=True) if own[0] is not None))

    def read(self, passage: Passage) -> Scored:
        return self._mixed(self._parts(passage, adapt=False))

    def read_adapting(self, passage: Passage, rate: float) -> Scored:
        """Each model adapts at its own rate."""
        return self._mixed(self._parts(passage, adapt=True))

    def log_probs(self, ids: Ids) -> Floats:
        return self.read(Passage(ids, np.array([0, len(ids)]))).log_probs

    def step(self, states: Sequence[State], tokens: Sequence[int]) -> tuple[list[State], Floats]:
        after, parts = [], []
        for model, member, own_states, own_tokens in self._shared_out(states, tokens):
            own_states, log_probs = model.step(own_states, own_tokens)
            after.append(own_states)
            parts.append(log_probs.take(member.own_ids, axis=1) + member.log_shares)
        return list(zip(*after, strict=True)), mixed_log_probs(parts, self.weights)

    def follow(self, state: State, token: int, runs: Sequence[Sequence[int]]) -> tuple[State, Floats]:
        after, parts = [], []
        for model, member, (own_state,), (own_token,) in self._shared_out([state], [token]):
            own_runs = runs if self.vocabulary.subwords else [member.own_ids[list(run)].tolist() for run in runs]
            own_state, scores = model.follow(own_state, own_token, own_runs)
            for row, run in () if self.vocabulary.subwords else zip(scores, runs, strict=True):
                row[: len(run)] += member.log_shares[list(run)]
            after.append(own_state)
            parts.append(scores)
        return tuple(after), mixed_log_probs(parts, self.weights)

    def draw(self, states: Sequence[State], tokens: Sequence[int], uniforms: Floats) -> tuple[list[State], list[int]]:
        """Each token comes from one model, chosen by weight. A model's <unk> stands for any word that it lacks."""
        with np.errstate(divide="ignore"):
            chosen, uniforms = pick(np.tile(np.log(self.weights), (len(states), 1)), uniforms)
        after, drawn = [], np.zeros(len(states), int)
        for index, (model, member, own_states, own_tokens) in enumerate(self._shared_out(states, tokens)):
            own_states, own = model.draw(own_states, own_tokens, uniforms)
            after.append(own_states)
            drawn[chosen == index] = member.union_ids[own][chosen == index]
            for row in np.flatnonzero((chosen == index) & (drawn == UNK)):
                random = np.random.default_rng(int(uniforms[row] * 2**53))
                drawn[row] = random.choice(np.flatnonzero(member.own_ids == UNK))
        return list(zip(*after, strict=True)), drawn.tolist()

    def _shared_out(
        self, states: Sequence[State], tokens: Sequence[int]
    ) -> Iterator[tuple[Model, Member, list[State], list[int]]]:
        for index, (model, member) in enumerate(zip(self.models, self._members, strict=True)):
            restarts = [token == EOS and model.looks_back == "sentence" for token in tokens]
            own_states = [
                None if state is None or fresh else state[index] for state, fresh in zip(states, restarts, strict=True)
            ]
            yield model, member, own_states, np.where(restarts, BOS, member.own_ids[list(tokens)]).tolist()

    def as_ngram(self) -> NgramModel:
        """One back-off model: exact on every n-gram that a part lists, and close on the rest."""
        parts = [model.as_ngram() if isinstance(model, Mixture) else model for model in self.models]
        tries = [model.levels for model in parts if isinstance(model, NgramModel)]
        if len(tries) < len(parts):
            raise LrlmError("only a mixture of n-gram models can be written as ARPA or pruned")
        return NgramModel(self.vocabulary, dict(self.info), merging.merge(tries, self._members, self.weights))

    def save_arpa(self, path: StrPath) -> None:
        self.as_ngram().save_arpa(path)
