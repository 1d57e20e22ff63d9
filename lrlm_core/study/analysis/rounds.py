"""A row for each model in each round."""

from collections.abc import Sequence
from pathlib import Path

from lrlm_core.evaluation.scores import PUNCTUATION, Scores
from lrlm_core.study import trials
from lrlm_core.study.report.csv_files import Row
from lrlm_core.study.trials import Trial

_FACTS = "unit", "variant", "round", "run", "fraction", "words", "missing_share", "pretrained"
_SETTINGS = "order", "smoothing", "hidden", "recipe", "depth", "rate_share"


def describe(trial: Trial) -> Row:
    settings = {name: trial.settings.get(name) for name in _SETTINGS}
    return {"model": trial.model, **settings, **{name: trial.facts.get(name) for name in _FACTS}}


def figures(scores: Scores) -> Row:
    return {
        "perplexity": scores.perplexity,
        "bits_per_character": scores.bits_per_character,
        "scored_tokens": scores.scored_tokens,
        "oov_rate": scores.oov_rate,
        "signature": scores.signature,
    }


def rounds(files: Sequence[Path]) -> list[Row]:
    rows = []
    for trial in trials.load(files):
        words_only = trial.test.without(PUNCTUATION).perplexity if trial.facts["variant"] == "keep" else None
        extra = {"valid_perplexity": trial.validation.perplexity, "words_only_perplexity": words_only}
        rows.append(describe(trial) | extra | figures(trial.test))
    return rows


def timings(files: Sequence[Path]) -> list[Row]:
    """Kept apart from the other tables, which repeat exactly."""
    return [describe(trial) | {"cpu_seconds": round(trial.facts["seconds"], 3)} for trial in trials.load(files)]
