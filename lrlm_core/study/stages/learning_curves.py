"""Every family on subwords at several data sizes, and where each overtakes the n-gram."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from pandas import DataFrame

from lrlm_core.study.analysis.mixtures import mixtures
from lrlm_core.study.config.values import Count, Fraction, Grid
from lrlm_core.study.stages.base import CorpusPlan, Stage
from lrlm_core.study.stages.subwords import Subwords
lazy from lrlm_core.study.analysis.over_rounds import BITS, over_rounds
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report


def _overtakes(words: Any, gaps: Any) -> dict[str, Any]:
    """The size from which a family's gap to the n-gram stays below zero, interpolated on a log scale."""
    behind = np.flatnonzero(gaps >= 0)
    if not len(behind):
        return {"when": "already at", "words": float(f"{words[0]:.3g}")}
    if (last := behind[-1]) == len(gaps) - 1:
        return {"when": "not by", "words": float(f"{words[-1]:.3g}")}
    crossing = np.exp(np.interp(0, -gaps[last : last + 2], np.log(words[last : last + 2])))
    return {"when": "at about", "words": float(f"{crossing:.2g}")}


class LearningCurves(Stage):
    enabled: bool = False
    fractions: Grid[Fraction] = [0.125, 0.25, 0.5, 1.0]
    rounds: Count | None = None

    requires = ("subwords",)

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        subwords = corpus.config.of(Subwords)
        rounds = self.rounds or subwords.rounds
        runs = (
            run
            for share in self.fractions
            for run in subwords.every_family(corpus.config, fraction=share, rounds=rounds)
        )
        yield corpus.table("learning_curves", mixtures, scores=corpus.train(runs))

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        curves = over_rounds(results.rounds("learning_curves"), "model", "first", ("fraction",), BITS, ["words"])
        gaps = curves.assign(gap=curves[BITS] - curves.groupby(["corpus", "fraction"])[BITS].transform("first"))
        rivals = gaps[~gaps["model"].isin(["subword-ngram", "subword-mixture"])]
        crossings = [
            {"corpus": corpus, "model": model, "clearly_ahead": own["high"].iloc[-1] < 0}
            | _overtakes(own["words"].to_numpy(), own["gap"].to_numpy())
            for (corpus, model), own in rivals.groupby(["corpus", "model"], sort=False)
        ]
        return {"learning_curves": curves, "overtaking": pd.DataFrame(crossings)}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import family_label, which, wide

        crossings = report.read("statistics/overtaking.csv")
        crossings["model"] = crossings["model"].map(family_label)
        ahead = wide(crossings, "model", "clearly_ahead")
        counts = "; ".join(f"the {model} model for {which(ahead[model])}" for model in ahead.columns)
        report.section(
            "learning_curves",
            "Learning curves",
            [f"At the largest size, a paired interval puts ahead of the subword n-gram {counts}."],
            ["Each point has the unit that does best on its validation fold, fitted on its own training text."],
        )

        # %%
        rows = report.read("statistics/learning_curves.csv", publish=True)
        rows["model"], rows["size"] = rows["model"].map(family_label), rows["words"] / 1000
        labels = "Training words, in thousands (log scale)", "Bits per character"
        figure = figures.lines(rows, "size", "bits_per_character", labels, series="model", log="x")
        report.figure("learning_curves", "Bits per character by the amount of training text.", figure, publish=True)
        crossings["text"] = crossings["when"] + crossings["words"].map(" {:,.0f}".format)
        caption = "The number of training words from which each family's mean is below the n-gram's."
        report.table("overtaking", caption, wide(crossings, "model", "text"))
