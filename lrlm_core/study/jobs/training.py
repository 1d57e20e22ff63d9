"""Training a model of any family on a round of a corpus, and keeping its scores."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from lrlm_core._support.imports import resolve
from lrlm_core.errors import LrlmError
from lrlm_core.evaluation.scores import PUNCTUATION, Scores
from lrlm_core.model import Model, Training
from lrlm_core.study import trials
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.jobs.data_size import FullVocabulary
from lrlm_core.study.jobs.sources import UserFile, as_planned
from lrlm_core.study.trials import Trial
from lrlm_core.text import splits
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import Encoded, VocabularySettings, read_word_list
lazy from lrlm_core import families
lazy from lrlm_core.text.words import is_word


class Recipe(TypedDict):
    """All that makes a model, apart from its text and its family's own settings."""

    family: str  # Its class, as `module:name`.
    units: dict[str, Any]  # The fields of `VocabularySettings`.
    word_list: UserFile | None
    inputs: list[UserFile]  # The files that its settings name.
    mixes_across_units: NotRequired[bool]  # If so, its scores must say what ending each word costs.


def score(recipe: Recipe, model: Model, text: Tokens, encoded: Encoded | None = None) -> Scores:
    return (Scores.with_boundaries if recipe.get("mixes_across_units") else Scores.of)(model, text, encoded)


def tokenise(recipe: Recipe, corpus: SplitCorpus, text: Tokens, settings: Mapping[str, Any]) -> Training:
    """`settings` matter only to a family that takes its vocabulary from them."""
    fixed = None
    if recipe["word_list"]:
        with as_planned([recipe["word_list"]]) as (file,):
            fixed = read_word_list(file, corpus.preparation)
    kind, units = resolve(recipe["family"]), VocabularySettings(**recipe["units"])
    training = kind.tokenise(text, units, corpus.preparation, fixed, kind.settings.from_mapping(dict(settings)))
    return replace(training, show_progress=True)


def fit(recipe: Recipe, training: Training, settings: Mapping[str, Any]) -> tuple[Model, dict[str, Any]]:
    """The model, and the conditions of its trial that training decides."""
    kind: type[Model] = resolve(recipe["family"])
    start = time.process_time()
    with as_planned(recipe["inputs"]):
        model = kind.fit(training, kind.settings.from_mapping(dict(settings)))
    for note in model.info.get("notes", ()):
        print(f"note: {note}")
    model.require_probabilities("a study")
    return model, {
        "family": kind.family,
        "unit": recipe["units"]["unit"],
        "units": recipe["units"] | {"unit": model.vocabulary.unit},  # A small text may not fill the pieces asked for.
        "chosen": model.chosen_settings,
        "schedule": model.info.get("schedule"),
        "epochs_kept": model.epochs_kept,
        "seconds": time.process_time() - start,
    }


def model_beside(scores: Path) -> Path:
    """Where a job that keeps its model puts it."""
    return scores.with_suffix(".lm")


def _with_punctuation(scores: Scores, text: Tokens) -> Scores:
    marks = ~np.fromiter(map(is_word, text.words), bool)
    return replace(scores, flags=scores.flags + marks[text.ids].view(np.uint8) * PUNCTUATION)


def _tuning(earlier: Path, text: Tokens) -> Training:
    model = families.load(earlier)
    ids = model.vocabulary.encode(text).ids
    return Training(model.vocabulary, ids, start_from=model, show_progress=True, documents=text.documents)


def cross_validate(
    output: Path,
    corpus: Path,
    recipe: Recipe,
    grid: Sequence[Mapping[str, Any]],
    round: int,
    fraction: float = 1.0,
    start_from: Path | None = None,
    keep_model: bool = False,
) -> None:
    """Train each setting of a grid on one round's training part, or a fraction of it; score its other two parts."""
    split = SplitCorpus.load(corpus)
    whole, valid, test = split.round(round)
    text = whole.select(splits.leading(np.arange(len(whole)), fraction))
    training = (_tuning(start_from, text) if start_from else tokenise(recipe, split, text, grid[0])).validated_on(valid)
    variant, on_words = split.preparation.punctuation if split.preparation else None, not training.vocabulary.subwords
    conditions = {"variant": variant, "round": round, "fraction": fraction, "words": int(text.lengths.sum())}
    conditions |= {"pretrained": bool(start_from) or None, "fixed_split": split.split.is_fixed}
    full = tokenise(recipe, split, whole, grid[0]).vocabulary if on_words and fraction < 1 else None

    def scorer(part: Tokens) -> Callable[[Model], Scores]:
        encoded = training.vocabulary.encode(part)
        rule = FullVocabulary(full, training.vocabulary, valid, part) if full else None
        if rule and part is test:
            conditions["missing_share"] = rule.missing_share

        def scored(model: Model) -> Scores:
            scores = score(recipe, model, part, encoded)
            scores = (rule.extend(scores.log_probs) if rule else scores).tied_to(part)
            return _with_punctuation(scores, part) if variant == "keep" and on_words else scores

        return scored

    on_test, on_valid = scorer(test), scorer(valid)
    results = []
    for settings in grid:
        model, made = fit(recipe, training, settings)
        if model.looks_back == "document" and not split.in_documents:
            raise LrlmError(f"{model.family} looks back over a document, so its corpus needs `split_by: document`")
        results.append(Trial(conditions | made, dict(settings), on_test(model), on_valid(model)))
        if keep_model:
            model.save(model_beside(output))
    trials.save(output, results)
