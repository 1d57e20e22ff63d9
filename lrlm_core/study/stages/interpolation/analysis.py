"""The mixture of each round's best n-gram and best RNN, over a grid of weights."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lrlm_core.evaluation.interpolation import interpolate
from lrlm_core.study.analysis.mixtures import best_by_round
from lrlm_core.study.analysis.rounds import figures
from lrlm_core.study.csv_files import Row


def weights(scores: Sequence[Path], step: float) -> list[Row]:
    rows = []
    for ngram, rnn in best_by_round(scores):
        chosen = {"order": ngram.settings["order"], "hidden": rnn.settings["hidden"], "round": rnn.conditions["round"]}
        for weight in np.unique(np.append(np.arange(0, 1, step), 1).round(6)).tolist():
            mixed = interpolate([ngram.test, rnn.test], [1 - weight, weight])
            rows.append({"model": "mixture", **chosen, "weight": weight, **figures(mixed)})
    return rows
