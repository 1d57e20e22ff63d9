"""Choosing among a speech recogniser's hypotheses, from files in Kaldi's layout: a key, then the rest of the line."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lrlm_core._support.arrays import Floats
from lrlm_core._support.settings import Settings, option
from lrlm_core.errors import LrlmError
from lrlm_core.text import reading


@dataclass(frozen=True)
class RescoreSettings(Settings):
    lm_weight: float = option(10.0, float, "the weight of language-model costs against acoustic ones", low=0)
    old_lm_share: float = option(0.5, float, "the share of that weight left to the costs in --lm-cost", low=0, high=1)
    word_penalty: float = option(0.0, float, "a cost for each word, on the language model's scale")


@dataclass(frozen=True)
class Rescored:
    best: dict[str, str]  # The chosen words of each utterance.
    costs: dict[str, float]  # The model's cost for each hypothesis: its negative natural log-probability.
    word_error_rate: float | None = None
    first_pass_error_rate: float | None = None  # Of each utterance's first hypothesis.
    oracle_error_rate: float | None = None  # Of each utterance's best one.


def read_table(source: reading.Source, encoding: str) -> dict[str, str]:
    table: dict[str, str] = {}
    for document in reading.read(source, encoding):
        for number, line in enumerate(reading.lines_of(document.text), 1):
            if fields := line.split():
                if fields[0] in table:
                    raise LrlmError(f"{document.name}, line {number}: the key {fields[0]} is used twice")
                table[fields[0]] = " ".join(fields[1:])
    return table


def costs_for(keys: Sequence[str], table: Mapping[str, str], what: str) -> Floats:
    costs = []
    for key in keys:
        try:
            costs.append(float(table[key]))
        except (KeyError, ValueError):
            costs.append(math.nan)
        if not math.isfinite(costs[-1]):
            raise LrlmError(f"the {what} give no number for the hypothesis {key}")
    return np.array(costs)


def by_utterance(keys: Sequence[str]) -> dict[str, list[int]]:
    """The positions of each utterance's hypotheses, by rank."""
    ranked: dict[str, list[tuple[int, int]]] = {}
    for position, key in enumerate(keys):
        utterance, _, rank = key.rpartition("-")
        if not (utterance and rank.isdecimal()):
            raise LrlmError(f"the key {key!r} must be an utterance, a hyphen and a rank, as in utt7-1")
        ranked.setdefault(utterance, []).append((int(rank), position))
    return {utterance: [position for _, position in sorted(entries)] for utterance, entries in ranked.items()}
