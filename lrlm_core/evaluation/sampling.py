"""Drawing sentences from a model."""

from collections.abc import Iterator

import numpy as np

from lrlm_core import parallel
from lrlm_core.model import Model, State
from lrlm_core.text.tokens import BOS, EOS, UNK

_BATCH = 32


def sample(model: Model, count: int, seed: int, temperature: float, max_tokens: int) -> Iterator[str]:
    """Each sentence has a random stream of its own, so asking for more adds to the same first ones."""
    vocabulary = model.vocabulary
    for first, stop in parallel.spans(count, _BATCH):
        randoms = [np.random.default_rng([seed, number]) for number in range(first, stop)]
        sentences: list[list[int]] = [[BOS] for _ in randoms]
        live: dict[int, State] = dict.fromkeys(range(len(sentences)))
        while live:
            states, log_probs = model.step(list(live.values()), [sentences[index][-1] for index in live])
            if not (vocabulary.unk_is_word or vocabulary.scores_unknown):
                log_probs[:, UNK] = -np.inf
            exponents = (log_probs - log_probs.max(axis=1, keepdims=True)) * np.float32(np.log(10) / temperature)
            totals = np.cumsum(np.exp(exponents), axis=1, dtype=np.float64)
            for index, state, row in zip(list(live), states, totals, strict=True):
                sentences[index].append(int(np.searchsorted(row, randoms[index].random() * row[-1], "right")))
                live[index] = state
                if sentences[index][-1] == EOS or len(sentences[index]) > max_tokens:
                    del live[index]
        for sentence in sentences:
            yield " ".join(vocabulary.decode(token for token in sentence[1:] if token != EOS).split())
