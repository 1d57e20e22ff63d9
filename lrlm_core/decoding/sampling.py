"""Drawing sentences from a model."""

from collections.abc import Iterator, Sequence

import numpy as np

from lrlm_core._support import parallel
from lrlm_core._support.drawing import pick
from lrlm_core.model import Model, State
from lrlm_core.text.tokens import BOS, EOS, UNK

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


def sample(model: Model, count: int, seed: int, temperature: float, max_tokens: int) -> Iterator[str]:
    """Each sentence has a random stream of its own, so asking for more adds to the same first ones."""
    for first, stop in parallel.spans(count, _BATCH):
        randoms = [np.random.default_rng([seed, number]) for number in range(first, stop)]
        sentences: list[list[int]] = [[BOS] for _ in randoms]
        live: dict[int, State] = dict.fromkeys(range(len(sentences)))
        while live:
            last, uniforms = [sentences[i][-1] for i in live], np.array([randoms[i].random(2) for i in live])
            states, tokens = _next_tokens(model, list(live.values()), last, uniforms, temperature)
            for index, state, token in zip(list(live), states, tokens, strict=True):
                sentences[index].append(token)
                live[index] = state
                if token == EOS or len(sentences[index]) > max_tokens:
                    del live[index]
        for sentence in sentences:
            yield " ".join(model.vocabulary.decode(token for token in sentence[1:] if token != EOS).split())
