"""Mixing each round's best models (thesis 3.7). A round chooses settings and weights on its own validation fold."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lrlm_core.evaluation.interpolation import fit_weights, interpolate
from lrlm_core.study import trials
from lrlm_core.study.analysis.rounds import describe, figures, validation_figures
from lrlm_core.study.csv_files import Row
from lrlm_core.study.trials import Trial, grouped, model_name


def best_by_round(scores: Sequence[Path]) -> Iterator[list[Trial]]:
    """For each fraction and round, the unit and setting of each family that do best on the validation fold."""
    keys = "fraction", "round"
    for alike in grouped(trials.load(scores), lambda trial: tuple(trial.conditions[key] for key in keys)).values():
        trials.require_comparable(alike, lambda trial: trial.validation)
        families = grouped(alike, lambda trial: trial.model).values()
        yield [min(family, key=lambda trial: trials.cost(trial.validation)) for family in families]


def mixtures(scores: Sequence[Path]) -> list[Row]:
    """Each family's best with its weight, then their mixture."""
    rows: list[Row] = []
    for parts in best_by_round(scores):
        weights = fit_weights([trial.validation for trial in parts])
        for trial, weight in zip(parts, weights, strict=True):
            rows.append(
                describe(trial) | {"weight": weight} | validation_figures(trial.validation) | figures(trial.test)
            )
        if len(parts) > 1:
            shared = {key: parts[0].conditions[key] for key in ("variant", "round", "fraction", "words")}
            shared = {"unit": trials.unit_of_mixture(trial.conditions["unit"] for trial in parts)} | shared
            on_valid = validation_figures(interpolate([trial.validation for trial in parts], weights))
            on_test = figures(interpolate([trial.test for trial in parts], weights))
            rows.append({"model": model_name("mixture", shared["unit"])} | shared | on_valid | on_test)
    return rows
