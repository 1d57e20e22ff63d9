"""Comparing models of one text: which measure is fair, and paired intervals for their differences."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from lrlm_core._support import notes
from lrlm_core._support.arrays import Floats
from lrlm_core.errors import LrlmError
from lrlm_core.evaluation.bootstrap import FEWEST_SENTENCES, Bootstrap
from lrlm_core.evaluation.scores import Scores

Measure = Literal["perplexity", "bits_per_character"]

_CONTEXT = "|context:document"


class Figure(NamedTuple):
    model: str
    value: float
    low: float
    high: float


class Difference(NamedTuple):
    """How far a model is above a baseline. Below zero, the model is better."""

    model: str
    baseline: str
    difference: float
    percent: float
    low: float  # Of `percent`.
    high: float

    @classmethod
    def of(cls, bootstrap: Bootstrap, model: str, own: Floats, baseline: str, other: Floats) -> Difference:
        """From both models' figures on the same resamples."""
        return cls(model, baseline, float(own[0] - other[0]), *bootstrap.interval(100 * (own / other - 1)))


@dataclass(frozen=True)
class Comparison:
    """Models of one text, with 95% intervals from a paired bootstrap.

    Attributes:
        measure: `perplexity` for word models of one vocabulary, and otherwise `bits_per_character`.
        models: Each model's `value`, `low` and `high`, in the order in which they were given.
        differences: Each model against each earlier one, in `percent`, with its `low` and `high`.
        sentences: How many the text has.
        resampled: `documents` where the text has enough of them, and otherwise `sentences`.
    """

    measure: Measure
    models: list[Figure]
    differences: list[Difference]
    sentences: int
    resampled: str


def fair_measure(compared: Sequence[Scores]) -> Measure | None:
    """For scores of one text: the measure by which they can all be ranked, if there is one."""
    first = compared[0]
    if first.word_starts is None and len({each.signature.replace(_CONTEXT, "") for each in compared}) == 1:
        return "perplexity" if first.signature.startswith("unit:word|") else "bits_per_character"
    return "bits_per_character" if all(each.characters is not None for each in compared) else None


def _objections(named: Mapping[str, Scores]) -> Iterator[str]:
    (first, reference), *others = named.items()
    for name, scores in others:
        if scores.wording != reference.wording:
            yield (
                f"{first} and {name} do not score the same text, since they prepare it in different ways. Run "
                "`lrlm prepare` on it, and compare on the result"
            )
    for name, scores in named.items():
        if not math.isfinite(scores.log_prob):
            yield f"{name} gives part of the text a probability of zero, so its figure is infinite"
        if scores.characters is None and not fair_measure(list(named.values())):
            yield (
                f"{name} does not spell the {scores.oov_tokens:,} words that are out of its vocabulary, so it has no "
                "bits per character, and its perplexity is over other tokens than the rest's. Train them all with "
                "one --vocabulary, or with a subword --unit"
            )
    if (count := len(reference.offsets) - 1) < FEWEST_SENTENCES:
        yield f"the text has {count} sentences, and an interval needs {FEWEST_SENTENCES} or more"


def compare(named: Mapping[str, Scores], resamples: int, seed: int) -> Comparison:
    """The scores must be tied to their text."""
    for objection in _objections(named):
        raise LrlmError(objection)
    if 0 < len(further := [name for name in named if _CONTEXT in named[name].signature]) < len(named):
        notes.tell(f"earlier sentences of the document are seen only by {', '.join(further)}")
    first = next(iter(named.values()))
    measure = fair_measure(list(named.values()))
    assert measure is not None and first.documents is not None
    lengths = np.diff(first.offsets) if first.characters is None else first.characters
    bootstrap = Bootstrap(first.documents, lengths, resamples, seed)
    if not (by_document := bootstrap.is_enough and len(np.unique(first.documents)) < len(first.documents)):
        bootstrap = Bootstrap(np.arange(len(lengths)), lengths, resamples, seed)
    resampled = dict(zip(named, bootstrap.each(measure, [[scores] for scores in named.values()]), strict=True))
    return Comparison(
        measure,
        [Figure(name, *bootstrap.interval(figures)) for name, figures in resampled.items()],
        [
            Difference.of(bootstrap, name, resampled[name], other, resampled[other])
            for other, name in combinations(named, 2)
        ],
        len(first.documents),
        "documents" if by_document else "sentences",
    )
