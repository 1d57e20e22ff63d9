"""The operations for keyboards, and for writing text."""

import math
from collections.abc import Iterator
from typing import Any

from lrlm_core._support.files import StrPath
from lrlm_core.api.inputs import lines, model_of, sentences_of
from lrlm_core.errors import LrlmError
from lrlm_core.model import Model
from lrlm_core.text.reader import Reader
from lrlm_core.text.reading import Source
lazy from lrlm_core.decoding import prediction, sampling
lazy from lrlm_core.decoding.keyboard import KeyboardSettings, Typed, measure
lazy from lrlm_core.decoding.prediction import Suggestion


def predict(
    model: Model | StrPath,
    context: str = "",
    *,
    prefix: str = "",
    top: int = 3,
    any_word: bool = False,
    as_is: bool = False,
) -> list[Suggestion]:
    """Suggest the next word.

    Args:
        model: A model, or its path.
        context: The sentence so far. A model that looks back over the document also uses any sentences before it,
            each on a line of its own unless the model splits sentences.
        prefix: The letters of the next word that are already typed.
        top: The most suggestions to give.
        any_word: Let a subword model spell words that it was not trained on. Some will not be real words.
        as_is: Accept text that seems not to be prepared like the model's training text.

    Returns:
        The likeliest words first, each with the `probability` that it comes next.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "ngiya ekhaya", "uya esikoleni"], order=2)
        >>> lrlm.predict(model, "ngiya", prefix="e")[0].word
        'ekhaya'
    """
    model = model_of(model)
    if top < 1:
        raise LrlmError(f"top is {top}; it must be at least 1")
    documents, prefix = prediction.typed(model, context, prefix)
    sentences = lines(model.vocabulary, documents, Reader(), as_is).lines()
    return prediction.after(model, sentences, any_word).suggest(prefix, top)


def keyboard(model: Model | StrPath, text: Source, *, as_is: bool = False, **options: Any) -> Typed:
    """Type a text on a keyboard that offers the model's suggestions, tapping each word as soon as it is offered.

    Args:
        model: A model, or its path.
        text: The text to type.
        as_is: Accept text that seems not to be prepared like the model's training text.
        **options: `words`, the most to type; `suggestions`, how many are shown; `any_word`, as for `predict`; and
            how to read the text, as for `prepare`: `encoding`, `column` and `alphabet`.

    Returns:
        The share of `keystrokes_saved`, between `low` and `high`; `next_word_accuracy`; and `milliseconds_per_key`.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "ngiya ekhaya", "uya esikoleni"], order=2)
        >>> round(lrlm.keyboard(model, ["ngiya ekhaya"]).keystrokes_saved, 2)
        0.85
    """
    model, reader = model_of(model), Reader.taken_from(options)
    settings = KeyboardSettings.from_mapping(options)
    return measure(model, sentences_of(model.vocabulary, text, reader, as_is), settings)


def sample(
    model: Model | StrPath, count: int = 10, *, seed: int = 1, temperature: float = 1.0, max_tokens: int = 500
) -> Iterator[str]:
    """Draw random sentences.

    Args:
        model: A model, or its path.
        count: How many. Asking for more adds to the same first ones.
        seed: The same seed gives the same sentences.
        temperature: Below 1 favours likely tokens, and above 1 unlikely ones.
        max_tokens: A sentence that reaches this length is cut there.

    Returns:
        The sentences, as they are drawn.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "ngiya ekhaya", "uya esikoleni"], order=2)
        >>> len(list(lrlm.sample(model, 3)))
        3
    """
    if not (count >= 0 and seed >= 0 and 0 < temperature < math.inf and max_tokens > 0):
        raise LrlmError("the count and the seed must not be negative; the temperature and max_tokens must be positive")
    return sampling.sample(model_of(model), count, seed, temperature, max_tokens)
