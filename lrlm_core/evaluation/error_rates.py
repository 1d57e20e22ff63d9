"""Word and character error rates, with paired intervals over utterances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from rapidfuzz.distance import Levenshtein

from lrlm_core._support.arrays import Ints
from lrlm_core.evaluation.bootstrap import Bootstrap

_RESAMPLES = 1000


class ErrorRate(NamedTuple):
    """Shares of the references' length. An interval is not a number if there are too few utterances for one."""

    value: float
    low: float
    high: float
    first_pass: float
    change: float  # From the first pass. Below zero, there are fewer errors.
    change_low: float
    change_high: float
    errors: list[int]  # In each utterance.
    lengths: list[int]


def word_errors(hypotheses: Sequence[str], reference: str) -> list[int]:
    numbers: dict[str, int] = {}  # Words would be compared by their hashes.
    right, *others = (
        [numbers.setdefault(word, len(numbers)) for word in text.split()] for text in (reference, *hypotheses)
    )
    return [Levenshtein.distance(other, right) for other in others]


def errors_and_lengths(
    systems: Sequence[Sequence[str]], references: Sequence[str], by_character: bool = False
) -> tuple[Ints, Ints]:
    """A row of errors for each system, with a column for each utterance."""
    rows = list(zip(references, *systems, strict=True))
    if by_character:
        errors = [[Levenshtein.distance(text, right) for text in texts] for right, *texts in rows]
    else:
        errors = [word_errors(texts, right) for right, *texts in rows]
    return np.array(errors).T, np.array([len(right if by_character else right.split()) for right in references])


def error_rates(
    chosen: Sequence[str], first_pass: Sequence[str], references: Sequence[str], by_character: bool = False
) -> ErrorRate:
    errors, lengths = errors_and_lengths([chosen, first_pass], references, by_character)
    bootstrap = Bootstrap(np.arange(len(lengths)), lengths, _RESAMPLES, 1)
    own, first = bootstrap.ratios(errors, lengths)
    figures = *bootstrap.interval(own), float(first[0]), *bootstrap.interval(own - first)
    return ErrorRate(*figures, errors[0].tolist(), lengths.tolist())
