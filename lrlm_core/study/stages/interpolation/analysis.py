"""Mixing each round's best models (thesis 3.7). A round chooses settings and weights on its own validation fold."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from lrlm_core.evaluation import scores
from lrlm_core.evaluation.interpolation import fit_weights, interpolate
from lrlm_core.study import trials
from lrlm_core.study.analysis.rounds import describe, figures
from lrlm_core.study.report.csv_files import Row
from lrlm_core.study.trials import Trial, grouped, model_name


def best_by_round(files: Sequence[Path]) -> Iterator[list[Trial]]:
    """For each unit, fraction and round, the setting of each family that does best on the validation fold."""
    together = grouped(
        trials.load(files), lambda trial: tuple(trial.facts[key] for key in ("unit", "fraction", "round"))
    )
    for alike in together.values():
        families = grouped(alike, lambda trial: trial.model).values()
        yield [family[scores.best([trial.validation for trial in family])] for family in families]


def interpolation(files: Sequence[Path], step: float) -> list[Row]:
    rows = []
    for ngram, rnn in best_by_round(files):
        for weight in np.unique(np.append(np.arange(0, 1, step), 1).round(6)).tolist():
            mixed = interpolate([ngram.test, rnn.test], [1 - weight, weight])
            chosen = {"order": ngram.settings["order"], "hidden": rnn.settings["hidden"], "round": rnn.facts["round"]}
            rows.append({"model": "mixture", **chosen, "weight": weight, **figures(mixed)})
    return rows


def mixtures(files: Sequence[Path]) -> list[Row]:
    """Each family's best with its weight, then their mixture."""
    rows: list[Row] = []
    for parts in best_by_round(files):
        weights = fit_weights([trial.validation for trial in parts])
        rows += (describe(t) | {"weight": weight} | figures(t.test) for t, weight in zip(parts, weights, strict=True))
        if len(parts) > 1:
            shared = {key: parts[0].facts[key] for key in ("unit", "variant", "round", "fraction", "words")}
            mixed = interpolate([trial.test for trial in parts], weights)
            rows.append({"model": model_name("mixture", shared["unit"]), **shared, **figures(mixed)})
    return rows
