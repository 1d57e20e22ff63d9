"""A row for each model in each round."""

import json
from collections.abc import Sequence
from pathlib import Path

from lrlm_core.evaluation.scores import PUNCTUATION, Scores
from lrlm_core.study import trials
from lrlm_core.study.csv_files import Row
from lrlm_core.study.trials import Trial

_CONDITIONS = "unit", "variant", "round", "fraction", "words", "missing_share", "pretrained"


def describe(trial: Trial) -> Row:
    """The model, with a column for each setting that it ran with."""
    conditions = {name: trial.conditions.get(name) for name in _CONDITIONS}
    return {"model": trial.model, **trial.settings_used, **conditions}


def figures(scores: Scores) -> Row:
    return {
        "perplexity": scores.perplexity,
        "bits_per_character": scores.bits_per_character,
        "scored_tokens": scores.scored_tokens,
        "oov_rate": scores.oov_rate,
        "signature": scores.signature,
    }


def validation_figures(scores: Scores) -> Row:
    return {"valid_perplexity": scores.perplexity, "valid_bits_per_character": scores.bits_per_character}


def row_of(trial: Trial) -> Row:
    words_only = trial.test.without(PUNCTUATION).perplexity if trial.conditions["variant"] == "keep" else None
    extra = validation_figures(trial.validation) | {"words_only_perplexity": words_only}
    return describe(trial) | extra | figures(trial.test)


def rounds(scores: Sequence[Path]) -> list[Row]:
    return list(map(row_of, trials.load(scores)))


def timings(scores: Sequence[Path], timed: Sequence[Path] = ()) -> list[Row]:
    rows = [describe(trial) | {"cpu_seconds": round(trial.conditions["seconds"], 3)} for trial in trials.load(scores)]
    return rows + [row for file in timed for row in json.loads(file.read_bytes())["timings"]]
