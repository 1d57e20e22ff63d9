"""Choosing among a speech recogniser's hypotheses, from files in Kaldi's layout: a key, then the rest of the line."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lrlm_core._support.arrays import Floats
from lrlm_core._support.settings import Settings, option
from lrlm_core.decoding import tuning
from lrlm_core.decoding.tuning import Hypotheses
from lrlm_core.errors import LrlmError
from lrlm_core.evaluation.error_rates import ErrorRate, error_rates, word_errors
from lrlm_core.text import reading

Table = reading.Source | Mapping[str, object]
Scorer = Callable[[list[str]], Floats]  # Gives each hypothesis' cost.


@dataclass(frozen=True)
class RescoreSettings(Settings):
    lm_weight: float = option(10.0, float, "the weight of language-model costs against acoustic ones", low=0)
    old_lm_share: float = option(0.5, float, "the share of that weight left to the first pass's model", low=0, high=1)
    word_penalty: float = option(0.0, float, "a cost for each word, on the language model's scale")


@dataclass(frozen=True)
class Rescored:
    best: dict[str, str]  # The chosen words of each utterance.
    costs: dict[str, float]  # The model's cost for each hypothesis: its negative natural log-probability.
    weights: dict[str, float]  # Those that were used, by the names of their options.
    words: ErrorRate | None = None  # Its first pass is each utterance's first hypothesis.
    oracle_error_rate: float | None = None  # Of each utterance's best one.

    @property
    def word_error_rate(self) -> float | None:
        return self.words and self.words.value

    @property
    def first_pass_error_rate(self) -> float | None:
        return self.words and self.words.first_pass


def read_table(source: Table | None, encoding: str, into: dict[str, str] | None = None) -> dict[str, str]:
    table = {} if into is None else into
    if isinstance(source, Mapping):
        return table | {str(key): " ".join(str(value).split()) for key, value in source.items()}
    for document in () if source is None else reading.read(source, encoding):
        for number, line in enumerate(reading.lines_of(document.text), 1):
            if fields := line.split():
                if fields[0] in table:
                    raise LrlmError(f"{document.name}, line {number}: the key {fields[0]} is used twice")
                table[fields[0]] = " ".join(fields[1:])
    return table


def _costs_for(keys: Sequence[str], table: Mapping[str, str], what: str) -> Floats:
    costs = []
    for key in keys:
        try:
            costs.append(float(table[key]))
        except KeyError, ValueError:
            costs.append(math.nan)
        if not math.isfinite(costs[-1]):
            raise LrlmError(f"the {what} give no number for the hypothesis {key}")
    return np.array(costs)


def _by_utterance(keys: Sequence[str]) -> dict[str, list[int]]:
    """The positions of each utterance's hypotheses, by rank."""
    ranked: dict[str, list[tuple[int, int]]] = {}
    for position, key in enumerate(keys):
        utterance, _, rank = key.rpartition("-")
        if not (utterance and rank.isdecimal()):
            raise LrlmError(f"the key {key!r} must be an utterance, a hyphen and a rank, as in utt7-1")
        ranked.setdefault(utterance, []).append((int(rank), position))
    if not ranked:
        raise LrlmError("the n-best list is empty")
    return {utterance: [position for _, position in sorted(entries)] for utterance, entries in ranked.items()}


class Costs(NamedTuple):
    """Where a hypothesis' costs come from."""

    model: Scorer
    acoustic: Mapping[str, str] | None
    first_pass: Mapping[str, str] | None  # Kaldi's `lm_cost`: the old model's, and the rest of the graph's.
    graph: Mapping[str, str] | None  # That rest: of pronunciations, silences and transitions.
    old_model: Scorer | None

    def lists(self, hypotheses: Mapping[str, str]) -> tuple[dict[str, Hypotheses], Floats]:
        """Their features are minus the costs: acoustic, new with the graph's, old less new, and a word's."""
        keys, texts = list(hypotheses), list(hypotheses.values())
        utterances = _by_utterance(keys)
        acoustic = np.zeros(len(keys)) if self.acoustic is None else _costs_for(keys, self.acoustic, "acoustic costs")
        graph = np.zeros(len(keys)) if self.graph is None else _costs_for(keys, self.graph, "graph costs")
        whole = None if self.first_pass is None else _costs_for(keys, self.first_pass, "language-model costs")
        old = new = np.minimum(costs := self.model(texts), 1e30)
        if self.old_model:
            old = np.minimum(self.old_model(texts), 1e30)
            graph = graph if whole is None or self.graph is not None else whole - old
        elif whole is not None:
            old = whole - graph
        features = -np.column_stack((acoustic, new + graph, old - new, [len(text.split()) for text in texts]))
        return {name: Hypotheses([texts[i] for i in own], features[own]) for name, own in utterances.items()}, costs


def _weights(settings: RescoreSettings) -> list[float]:
    return [settings.lm_weight * part for part in (1, settings.old_lm_share, settings.word_penalty)]


def _tuned(
    lists: Mapping[str, Hypotheses], references: Mapping[str, str], settings: RescoreSettings
) -> RescoreSettings:
    """It fits a weight for the new model and one for the old, neither negative, with acoustic costs on their scale."""
    scale = settings.lm_weight or 1.0
    apart = np.array([[1 / scale, 0, 0, 0], [0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    listed = [own._replace(features=own.features @ apart) for own in lists.values()]
    start = [1 - settings.old_lm_share, settings.old_lm_share, settings.word_penalty]
    new, old, penalty = tuning.fit(listed, tuning.references_of(lists, references), start, least=[1e-3, 0, -100])
    return RescoreSettings(
        *(round(value, 3) for value in (scale * (new + old), old / (new + old), penalty / (new + old)))
    )


def rescore(
    hypotheses: Mapping[str, str],
    costs: Costs,
    references: Mapping[str, str] | None,
    tune: Mapping[str, str] | None,
    settings: RescoreSettings,
) -> Rescored:
    if tune is not None:
        tuning.require_apart(_by_utterance(list(hypotheses)), _by_utterance(list(tune)), references or {})
        assert references is not None
        settings = _tuned(others := costs.lists(tune)[0], references, settings)
        references = {utterance: words for utterance, words in references.items() if utterance not in others} or None
    lists, own_costs = costs.lists(hypotheses)
    weights = _weights(settings if costs.acoustic is not None else replace(settings, lm_weight=1))
    best = {utterance: own.best(weights) for utterance, own in lists.items()}
    result = Rescored(best, dict(zip(hypotheses, own_costs.tolist(), strict=True)), vars(settings))
    if references is None:
        return result
    tuning.references_of(lists, references)
    offered = [lists[utterance].texts if utterance in lists else [""] for utterance in references]  # None is all wrong.
    truth = list(references.values())
    rates = error_rates([best.get(utterance, "") for utterance in references], [texts[0] for texts in offered], truth)
    fewest = sum(min(word_errors(texts, words)) for texts, words in zip(offered, truth, strict=True))
    return replace(result, words=rates, oracle_error_rate=fewest / max(1, sum(len(words.split()) for words in truth)))
