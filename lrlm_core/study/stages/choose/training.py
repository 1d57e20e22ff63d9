"""Training the planned candidates. Each job lists its own in JSON, with their models beside it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Any

from lrlm_core import families
from lrlm_core._support import files
from lrlm_core.evaluation.scores import Scores
from lrlm_core.mixing.reading import first_sentences, fit_adapting
from lrlm_core.model import Model, Training
from lrlm_core.study import trials
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.csv_files import Row
from lrlm_core.study.jobs.training import Recipe, fit, tokenise
from lrlm_core.study.stages.choose.lanes import LANES, MIXED_PER_LANE, Lane
from lrlm_core.study.stages.choose.planning import FITTED_TOKENS
from lrlm_core.study.stages.choose.sizes import Sizes
from lrlm_core.text.tokens import first_words, sentence_offsets
from lrlm_core.text.vocabulary import VocabularySettings

USUAL, _FITTED = "modified-kneser-ney", "fitted-kneser-ney"
cost_of = itemgetter("cost")  # A candidate's, on the validation text.


class _Candidates:
    def __init__(self, output: Path, corpus: Path, plan: Path) -> None:
        self.output, self.plan, self._split = output, json.loads(plan.read_bytes()), SplitCorpus.load(corpus)
        self._text, valid, _ = self._split.round(1)
        self.sizes = Sizes(**self.plan["sizes"])
        self.valid = first_words(valid, self.sizes.mixing_words)
        self.rows: list[Row] = []
        self._timings: list[Row] = []

    def tokenise(self, family: str, unit: str) -> tuple[Recipe, Training]:
        units = vars(VocabularySettings(unit))
        recipe = Recipe(family=families.TRAINABLE[family], units=units, word_list=None, inputs=[])
        return recipe, tokenise(recipe, self._split, self._text, {})

    def train(self, recipe: Recipe, training: Training, options: Mapping[str, Any]) -> tuple[Model, Row]:
        model, conditions = fit(recipe, training, options)
        scores, seconds = Scores.of(model, self.valid), conditions.pop("seconds")
        row: Row = {"conditions": conditions, "settings": dict(options), "file": None}
        row |= {"bits": scores.bits_per_character, "perplexity": scores.perplexity, "cost": trials.cost(scores)}
        self.rows.append(row)
        self._timings.append({"model": model.family, "unit": conditions["unit"], **options, "cpu_seconds": seconds})
        return model, row

    def keep(self, model: Model, row: Row) -> None:
        row["file"] = f"{self.rows.index(row) + 1}.lm"
        model.save(self.output.with_name(row["file"]))

    def write(self) -> None:
        files.write_text(self.output, json.dumps({"candidates": self.rows, "timings": self._timings}))


def ngrams(output: Path, corpus: Path, plan: Path, slot: str) -> None:
    """On one unit: the best order with the usual smoothing, and one order more with fitted discounts."""
    candidates = _Candidates(output, corpus, plan)
    if task := candidates.plan["ngrams"].get(slot):
        recipe, training = candidates.tokenise("ngram", task["unit"])
        tried = (candidates.train(recipe, training, {"order": order, "smoothing": USUAL}) for order in task["orders"])
        model, row = min(tried, key=lambda each: cost_of(each[1]))
        candidates.keep(model, row)
        training = training.validated_on(first_sentences(model, candidates.valid, FITTED_TOKENS))
        del model
        candidates.keep(
            *candidates.train(recipe, training, {"order": row["settings"]["order"] + 1, "smoothing": _FITTED})
        )
    candidates.write()


def _leading(training: Training, share: float) -> Training:
    assert training.documents is not None
    count = max(1, round(share * len(training.documents)))
    return replace(
        training, ids=training.ids[: sentence_offsets(training.ids)[count]], documents=training.documents[:count]
    )


def networks(output: Path, corpus: Path, plan: Path, slot: int) -> None:
    """One lane's, of which the best few are kept."""
    candidates = _Candidates(output, corpus, plan)
    lane = Lane(candidates.sizes, **candidates.plan["lanes"][slot])
    best: Sequence[tuple[Model, Row, int]] = []
    for number, network in enumerate(lane):
        recipe, training = candidates.tokenise(lane.family, f"bpe:{network.pieces}")
        training = _leading(training, network.share).validated_on(candidates.valid)
        seed = candidates.plan["seed"] + LANES * number + slot
        model, row = candidates.train(recipe, training, network.options(lane.sizes, seed))
        row["share"] = network.share if network.share < 1 else None
        lane.refund(network, model.epochs_kept or network.epochs)
        best = sorted([*best, (model, row, len(training.ids))], key=lambda each: cost_of(each[1]))[:MIXED_PER_LANE]
    for model, row, tokens in best:
        if lane.sizes.has_documents:
            fit_adapting(model, candidates.valid, tokens * (model.epochs_kept or 1))
        candidates.keep(model, row)
    candidates.write()
