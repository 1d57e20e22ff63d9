"""The RNN at each depth of back-propagation through time (thesis 3.5)."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field
lazy from pandas import DataFrame

from lrlm_core.study.analysis.rounds import rounds
from lrlm_core.study.config.values import Count, Grid, Hidden
from lrlm_core.study.runs import Run
from lrlm_core.study.stages.base import CorpusPlan, Stage
from lrlm_core.study.stages.rnn import Rnn
lazy from lrlm_core.study.analysis.over_rounds import over_rounds, percent_change
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report


class Depth(Stage):
    steps: Grid[Annotated[Count, Field(le=256)]] = [2, 5, 8, 16]
    hidden: Hidden = 100
    rounds: Count = 3

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        options = corpus.config.of(Rnn).options(corpus.config, hidden=self.hidden)
        runs = (Run("rnn", options | {"depth": steps}, rounds=self.rounds) for steps in self.steps)
        yield corpus.table("depth", rounds, scores=corpus.train(runs))

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        depths = over_rounds(results.rounds("depth"), "depth", against="best")
        means = depths.groupby("corpus", sort=False)["perplexity"]
        return {"depth": depths, "depth_spread": percent_change(means.max(), means.min()).to_frame("percent")}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report.wording import by_corpus, cells

        stage, spread = report.config["depth"], report.read("statistics/depth_spread.csv").set_index("corpus")
        finding = (
            f"Across depths from {stage['steps'][0]} to {stage['steps'][-1]} steps, the RNN's worst perplexity is "
            f"above its best by {by_corpus(spread['percent'])}."
        )
        report.section("depth", "Back-propagation depth", [finding])
        report.table(
            "depth",
            f"Perplexity by steps of back-propagation through time, at {stage['hidden']} units.",
            cells(report.read("statistics/depth.csv", publish=True), "depth").add_prefix("Depth "),
        )
