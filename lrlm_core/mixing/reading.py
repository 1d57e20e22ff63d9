"""Reading a text with any model, as it is or adapting to each document: by its own weights, and then by a cache."""

import numpy as np

from lrlm_core._support.arrays import Floats, Ids
from lrlm_core.model import Model, Passage, Scored
from lrlm_core.text.tokens import EOS, Tokens
from lrlm_core.text.vocabulary import OpenVocabulary
lazy from lrlm_core.mixing import cache

_SAMPLE = 6000  # Tokens.
_RATE_STEP, _MOST_RATE_STEPS = 2.5, 3


def rate_of(model: Model) -> float:
    return model.info.get("adapting", {}).get("rate", model.adapting_rate)


def read(model: Model, passage: Passage, adapt: bool) -> Scored:
    if not adapt:
        return model.read(passage)
    model.require_probabilities("adapting")
    weights = model.info.get("adapting", {}).get("cache")
    scored = model.read_adapting(passage, rate_of(model))
    return cache.interpolate(scored, passage, cache.usual_weights() if weights is None else np.array(weights))


def log_probs(model: Model, text: Tokens, ids: Ids, adapt: bool = False) -> Floats:
    """Of a text whose tokens, in the model's vocabulary, are `ids`."""
    if model.looks_back == "sentence" and not adapt and not isinstance(model.vocabulary, OpenVocabulary):
        return model.log_probs(ids)
    return read(model, Passage.of(text, ids), adapt).log_probs


def first_sentences(model: Model, text: Tokens, size: float) -> Tokens:
    """The first sentences, up to about `size` tokens."""
    text = text.select(text.offsets[:-1] < size)  # A word is at least one token.
    lengths = np.diff(np.flatnonzero(np.concatenate(([True], model.vocabulary.encode(text).ids == EOS))))
    return text.select(np.cumsum(lengths) - lengths < size)


def sample_for(trained_on: float) -> float:
    """The tokens on which each rate of adapting is tried: a small share of those that the model was trained on."""
    return min(_SAMPLE, max(300, trained_on / 300))


def fit_adapting(model: Model, valid: Tokens, trained_on: float) -> None:
    """Choose how fast the model adapts, and its cache's weights."""
    size = sample_for(trained_on) if model.adapting_rate else _SAMPLE
    ids, _, counted = model.vocabulary.encode(text := first_sentences(model, valid, size))
    passage, rate = Passage.of(text, ids), model.adapting_rate
    tried = {rate: model.read_adapting(passage, rate).log_probs}
    for factor in (_RATE_STEP, 1 / _RATE_STEP) if rate else ():
        while len(tried) <= _MOST_RATE_STEPS and rate * factor not in tried:
            tried[rate * factor] = model.read_adapting(passage, rate * factor).log_probs
            if not tried[rate * factor].sum(where=counted) > tried[rate].sum(where=counted):
                break
            rate *= factor
        if rate != model.adapting_rate:
            break
    model.info["adapting"] = {"rate": rate, "cache": cache.fit(tried[rate], passage, counted).round(5).tolist()}
