"""Choosing each model's unit, settings and schedule, the mixtures' weights and the best model (thesis 3.9).

All rounds are pooled. The evaluation set plays no part.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from lrlm_core._support import files
from lrlm_core.evaluation.comparison import fair_measure
from lrlm_core.evaluation.interpolation import fit_weights, interpolate
from lrlm_core.evaluation.scores import Scores
from lrlm_core.study import trials
from lrlm_core.study.trials import Trial, grouped

ByRound = dict[int, Scores]


def _lowest(settings: Sequence[dict[int, Trial]]) -> dict[int, Trial]:
    """On the rounds that all have run."""
    rounds = sorted(set.intersection(*map(set, settings)))
    return min(settings, key=lambda own: fmean(trials.cost(own[number].for_choosing) for number in rounds))


def _best_setting(candidates: Sequence[Trial]) -> list[Trial]:
    """Its trial in each round. Settings that ran in the same rounds are compared first."""
    trials.require_comparable(candidates, lambda trial: trial.for_choosing)
    by_rounds: dict[int, list[dict[int, Trial]]] = {}
    for own in grouped(candidates, lambda trial: json.dumps([trial.conditions["unit"], trial.settings])).values():
        rounds = {trial.conditions["round"]: trial for trial in own}
        by_rounds.setdefault(len(rounds), []).append(rounds)
    return list(_lowest(list(map(_lowest, by_rounds.values()))).values())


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


def _best_ngrams(held_out: Mapping[str, ByRound], made: Mapping[str, Trial], best: str) -> dict[str, str | None]:
    """`best_ngram` is what the best model is measured against, and `arpa` the word n-gram for other programs."""
    ngrams = {name: held_out[name] for name, trial in made.items() if trial.conditions["family"] == "ngram"}
    comparable = {name: own for name, own in ngrams.items() if fair_measure([own[1], held_out[best][1]])}
    on_words = {name: own for name, own in ngrams.items() if made[name].conditions["unit"] == "word"}
    return {
        "best_ngram": recommend(comparable) if comparable else None,
        "arpa": "ngram" if "ngram" in on_words else recommend(on_words) if on_words else None,
    }


def select(output: Path, candidates: Mapping[str, Sequence[Path]], mixtures: Mapping[str, Sequence[str]]) -> None:
    """`candidates` has each model's files of scores, and `mixtures` the parts of each mixture."""
    medians, weights = {}, {}
    held_out: dict[str, ByRound] = {}
    for name, scores in candidates.items():
        rounds = _best_setting(trials.load(scores))
        medians[name] = sorted(rounds, key=lambda trial: trial.conditions["epochs_kept"] or 0)[len(rounds) // 2]
        held_out[name] = {trial.conditions["round"]: trial.for_choosing for trial in rounds}
    for name, parts in mixtures.items():
        shared = sorted(set.intersection(*(set(held_out[part]) for part in parts)))
        fitted = fit_weights(*([held_out[part][number] for part in parts] for number in shared))
        weights[name] = dict(zip(parts, fitted, strict=True))
        held_out[name] = {number: interpolate([held_out[part][number] for part in parts], fitted) for number in shared}
    models = {
        name: {"unit": own.conditions["unit"], "settings": own.settings, "schedule": own.conditions["schedule"]}
        for name, own in medians.items()
    }
    chosen = {"models": models, "mixtures": weights, "best": (best := recommend(held_out))}
    files.write_text(output, json.dumps(chosen | _best_ngrams(held_out, medians, best), indent=1))
