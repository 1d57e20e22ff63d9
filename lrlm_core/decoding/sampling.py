"""Drawing sentences from a model."""

from collections.abc import Iterator, Sequence

import numpy as np

from lrlm_core._support import parallel
from lrlm_core._support.drawing import pick
from lrlm_core.decoding.proposals import LONGEST_WORD, Path, Proposer
from lrlm_core.mixing.word_mixture import Places, WordMixture
from lrlm_core.model import Model, State
from lrlm_core.text.tokens import BOS, EOS, MARKERS, UNK

_BATCH = 32


def _next_tokens(
    model: Model, states: Sequence[State], tokens: Sequence[int], uniforms: np.ndarray, temperature: float
) -> tuple[list[State], list[int]]:
    """`uniforms` has two numbers for each sentence: the second is for drawing again, where the first gives <unk>."""
    bars_unknown = not (model.vocabulary.unk_is_word or model.vocabulary.scores_unknown)

    def from_whole_distribution(rows: Sequence[int]) -> tuple[list[State], list[int]]:
        after, log_probs = model.step([states[row] for row in rows], [tokens[row] for row in rows])
        if bars_unknown:
            log_probs[:, UNK] = -np.inf
        return after, pick(log_probs * np.float32(np.log(10) / temperature), uniforms[rows, 1])[0].tolist()

    if temperature != 1:
        return from_whole_distribution(range(len(states)))
    after, drawn = model.draw(states, tokens, uniforms[:, 0])
    if again := [row for row, token in enumerate(drawn) if token == UNK and bars_unknown]:
        for row, token in zip(again, from_whole_distribution(again)[1], strict=True):
            drawn[row] = token
    return after, drawn


def _word_of(model: Model, state: State, random: np.random.Generator, temperature: float) -> str:
    """A random next word, which is empty at the sentence's end."""
    proposer, boundary = Proposer(model, state), model.vocabulary.boundary
    path: Path = ()
    while len(path) < LONGEST_WORD:
        logits = proposer.distributions([path])[0] * np.float32(np.log(10) / temperature)
        allowed = logits if path or model.starts_sentence(state) else np.where(boundary, logits, -np.inf)
        token = int(pick(allowed[None], random.random(1))[0][0])
        if token == EOS or (path and boundary[token]):
            break
        path += (token,)
    return "".join(model.vocabulary.decode(path).split())


def draw_word(model: WordMixture, state: Places, random: np.random.Generator, temperature: float) -> str:
    def drawn_by(index: int) -> str:
        return _word_of(model.models[index], state.states[index], random, temperature)

    word = drawn_by(random.choice(len(model.models), p=model.weights_after(state)))
    return drawn_by(model.speller) if word == MARKERS[UNK] else word


def _word_by_word(model: WordMixture, count: int, seed: int, temperature: float, max_words: int) -> Iterator[str]:
    state = model.begin()
    for number in range(count):
        random = np.random.default_rng([seed, number])
        words: list[str] = []
        while len(words) < max_words and (word := draw_word(model, state, random, temperature)):
            words.append(word)
            state = model.advance(state, word)[1]
        state = model.advance(state, MARKERS[EOS])[1]
        yield " ".join(words)


def sample(
    model: Model, count: int, seed: int, temperature: float, max_tokens: int, as_document: bool = True
) -> Iterator[str]:
    """Each sentence has a random stream of its own, so asking for more adds to the same first ones.

    With `as_document`, a model that looks back over the document goes on from each sentence to the next.
    """
    if isinstance(model, WordMixture):
        yield from _word_by_word(model, count, seed, temperature, max_tokens)
        return
    goes_on, start, before = as_document and model.looks_back == "document", BOS, None
    for first, stop in parallel.spans(count, 1 if goes_on else _BATCH):
        randoms = [np.random.default_rng([seed, number]) for number in range(first, stop)]
        sentences: list[list[int]] = [[start] for _ in randoms]
        live: dict[int, State] = dict.fromkeys(range(len(sentences)), before)
        while live:
            last, uniforms = [sentences[i][-1] for i in live], np.array([randoms[i].random(2) for i in live])
            states, tokens = _next_tokens(model, list(live.values()), last, uniforms, temperature)
            for index, state, token in zip(list(live), states, tokens, strict=True):
                sentences[index].append(token)
                live[index] = state
                if token == EOS or len(sentences[index]) > max_tokens:
                    del live[index]
        if goes_on:
            start, before = EOS, states[0] if tokens == [EOS] else model.step(states, tokens)[0][0]
        for sentence in sentences:
            yield " ".join(model.vocabulary.decode(token for token in sentence[1:] if token != EOS).split())
