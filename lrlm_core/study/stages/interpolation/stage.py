"""Mixing the best word n-gram and the best RNN (thesis 3.7). The final models are mixed only if this stage is on."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field
lazy from pandas import DataFrame

from lrlm_core.study.analysis.mixtures import mixtures
from lrlm_core.study.stages.base import CorpusPlan, Stage
from lrlm_core.study.stages.cross_validation import word_scores
from lrlm_core.study.stages.interpolation import analysis
lazy from lrlm_core.study.analysis.over_rounds import gain_of_mixture, over_rounds
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report


class Interpolation(Stage):
    step: Annotated[float, Field(ge=0.01, le=0.5)] = 0.1

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        if all(corpus.config.stages[name].enabled for name in ("ngram", "rnn")):
            scores = word_scores(corpus)
            yield corpus.table("interpolation", analysis.weights, scores=scores, step=self.step)
            yield corpus.table("mixtures", mixtures, scores=scores)

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        models = over_rounds(results.rounds("mixtures"), "model", "best", means=["weight"])
        weights = over_rounds(results.rounds("interpolation"), "weight", "first").drop(
            columns=["best", "above_best", "lead"]
        )
        return {"mixtures": models, "mixtures_gain": gain_of_mixture(models, "perplexity"), "interpolation": weights}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import by_corpus, cells, model_label, support, wide

        gain = report.read("statistics/mixtures_gain.csv").set_index("corpus")
        finding = (
            "Against whichever of the word n-gram and the RNN validation prefers, their mixture gains "
            f"{by_corpus(gain['gain'])}. {support(gain['lead'])}"
        )
        method = (
            "Each round chooses its order, its hidden size and its weight on its own validation fold, and is scored on "
            "its test fold."
        )
        report.section("interpolation", "Interpolation", [finding], [method])

        # %%
        weights = report.read("statistics/interpolation.csv")
        figure = figures.lines(weights, "weight", "perplexity", ("Weight of the RNN", "Perplexity"))
        report.figure("interpolation", "Perplexity of the mixture by the RNN's weight (the thesis' Figure 10).", figure)

        # %%
        models = report.read("statistics/mixtures.csv", publish=True)
        shown = cells(models, "model").rename(columns=model_label)
        shown["RNN's weight"] = wide(models, "model", "weight")["rnn"].map("{:.2f}".format)
        caption = "The best n-gram, the best RNN and their mixture at the fitted weight (the thesis' Table 6)."
        report.table("interpolation", caption, shown)
