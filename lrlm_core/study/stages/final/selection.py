"""Choosing each model's settings, schedule and mixture weight on all the rounds together (thesis 3.9)."""

import json
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from lrlm_core.evaluation.interpolation import optimal_weights
from lrlm_core.evaluation.scores import require_same_tokens
from lrlm_core.study.trials import Trial, grouped, model_name


def _length(trial: Trial) -> float:
    """Epochs, from either kind of schedule: the RNN's list of passes, or a neural model's (planned, kept)."""
    schedule = trial.facts["schedule"] or [0]
    return sum(share for share, _ in schedule) if isinstance(schedule[0], list) else schedule[-1]


def select(trials: Sequence[Trial], mixtures: bool) -> dict[str, Any]:
    """Only the development set's folds are used; the evaluation set plays no part."""
    models, mixed = {}, {}
    for unit, of_unit in grouped(trials, lambda trial: trial.facts["unit"]).items():
        for in_round in grouped(of_unit, lambda trial: trial.facts["round"]).values():
            require_same_tokens([trial.test for trial in in_round])
        chosen = {}
        for name, candidates in grouped(of_unit, lambda trial: trial.model).items():
            by_setting = grouped(candidates, lambda trial: json.dumps(trial.settings)).values()
            chosen[name] = min(by_setting, key=lambda rounds: fmean(trial.test.perplexity for trial in rounds))
            median = sorted(chosen[name], key=_length)[len(chosen[name]) // 2]
            models[name] = {key: median.facts[key] for key in ("family", "unit", "schedule")} | {
                "settings": median.settings
            }
        if mixtures and len(chosen) > 1:
            pooled = [np.concatenate([t.test.log_probs[t.test.scored] for t in rounds]) for rounds in chosen.values()]
            mixed[model_name("mixture", unit)] = dict(zip(chosen, optimal_weights(pooled), strict=True))
    return {"models": models, "mixtures": mixed}
