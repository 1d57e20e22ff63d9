"""Choosing each model's settings and schedule, the mixtures' weights and the best model, on all rounds (thesis 3.9).

The evaluation set plays no part.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from lrlm_core._support import files
from lrlm_core.evaluation.comparison import fair_measure
from lrlm_core.evaluation.interpolation import interpolate
from lrlm_core.evaluation.scores import Scores, require_same_tokens
from lrlm_core.mixing.weights import optimal_weights
from lrlm_core.study import trials
from lrlm_core.study.trials import Trial, grouped

ByRound = dict[int, Scores]


def _best_setting(candidates: Sequence[Trial]) -> list[Trial]:
    """Its trial in each round."""
    for in_round in grouped(candidates, lambda trial: trial.conditions["round"]).values():
        require_same_tokens([trial.for_choosing for trial in in_round])
    by_setting = grouped(candidates, lambda trial: json.dumps(trial.settings)).values()
    return min(by_setting, key=lambda rounds: fmean(trial.for_choosing.perplexity for trial in rounds))


def recommend(held_out: Mapping[str, ByRound]) -> str:
    """The best model on the rounds that all have run.

    Those that spell every word are compared in bits per character. If none does, those that share the first one's
    vocabulary are compared in perplexity.
    """
    rounds = sorted(set.intersection(*map(set, held_out.values())))
    scores = {name: [own[number] for number in rounds] for name, own in held_out.items()}
    spelt = {name: own for name, own in scores.items() if all(each.characters is not None for each in own)}
    if spelt:
        return min(spelt, key=lambda name: fmean(each.bits_per_character or 0 for each in spelt[name]))
    first = next(iter(scores.values()))
    alike = [name for name, own in scores.items() if all(map(fair_measure, zip(first, own, strict=True)))]
    return min(alike, key=lambda name: fmean(each.perplexity for each in scores[name]))


def select(output: Path, candidates: Mapping[str, Sequence[Path]], mixtures: Mapping[str, Sequence[str]]) -> None:
    """`candidates` has each model's files of scores, and `mixtures` the parts of each mixture."""
    models, weights = {}, {}
    held_out: dict[str, ByRound] = {}
    for name, scores in candidates.items():
        rounds = _best_setting(trials.load(scores))
        median = sorted(rounds, key=lambda trial: trial.conditions["epochs_kept"] or 0)[len(rounds) // 2]
        models[name] = {"settings": median.settings, "schedule": median.conditions["schedule"]}
        held_out[name] = {trial.conditions["round"]: trial.for_choosing for trial in rounds}
    for name, parts in mixtures.items():
        pooled = [np.concatenate([each.log_probs[each.scored] for each in held_out[part].values()]) for part in parts]
        fitted = optimal_weights(pooled)
        weights[name] = dict(zip(parts, fitted, strict=True))
        held_out[name] = {
            number: interpolate([held_out[part][number] for part in parts], fitted) for number in held_out[parts[0]]
        }
    files.write_text(output, json.dumps({"models": models, "mixtures": weights, "best": recommend(held_out)}, indent=1))
