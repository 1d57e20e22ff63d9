"""The n-gram and the RNN on nested shares of the training text (thesis 3.8)."""

from collections.abc import Iterator
from pathlib import Path

lazy from pandas import DataFrame

from lrlm_core.study.analysis.rounds import rounds
from lrlm_core.study.config.values import Fraction, Grid, Hidden, Order
from lrlm_core.study.runs import Run
from lrlm_core.study.stages.base import Config, CorpusPlan, Stage
from lrlm_core.study.stages.ngram import Ngram
from lrlm_core.study.stages.rnn import Rnn
lazy from lrlm_core.study.analysis.over_rounds import over_rounds, percent_change
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report


class DataSize(Stage):
    fractions: Grid[Fraction] = [0.25, 0.5, 0.75, 1.0]
    order: Order = 5
    hidden: Hidden = 100

    def runs(self, config: Config) -> Iterator[Run]:
        for fraction in self.fractions:
            yield config.of(Ngram).run([self.order], fraction=fraction)
            yield Run("rnn", config.of(Rnn).options(config, hidden=self.hidden), fraction=fraction)

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        yield corpus.table("data_size", rounds, scores=corpus.train(self.runs(corpus.config)))

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        rows = results.rounds("data_size")
        rows = rows.assign(missing_share=rows.get("missing_share", 0)).fillna({"missing_share": 0})
        sizes = over_rounds(rows, "fraction", "best", ("model",), means=["missing_share"])
        curves = sizes.groupby(["corpus", "model"], sort=False)["perplexity"]
        return {"data_size": sizes, "data_size_rise": percent_change(curves.first(), curves.last()).to_frame("percent")}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import by_corpus, cells, model_label, share, signed_percent, stacked, wide

        stage, rise = report.config["data_size"], wide(report.read("statistics/data_size_rise.csv"), "model", "percent")
        least, most = 100 * stage["fractions"][0], 100 * stage["fractions"][-1]
        finding = (
            f"With {least:g}% of the training text in place of {most:g}%, "
            f"the n-gram's perplexity changes by {by_corpus(rise['ngram'], signed_percent)}, and the RNN's by "
            f"{by_corpus(rise['rnn'], signed_percent)}."
        )
        method = (
            f"The n-gram is of order {stage['order']} and the RNN has {stage['hidden']} units. Every point is scored "
            "on the same tokens, over the vocabulary of the whole training part. By one rule for both models, the "
            "words that a subset lacks share equally the probability that the validation fold gives to such words as a "
            "whole."
        )
        report.section("data_size", "Data size", [finding], [method])

        # %%
        rows = report.read("statistics/data_size.csv", publish=True)
        rows["model"], rows["size"] = rows["model"].map(model_label), 100 * rows["fraction"]
        figure = figures.lines(rows, "size", "perplexity", ("Share of the training text (%)", "Perplexity"), "model")
        report.figure("data_size", "Perplexity by the amount of training text (the thesis' Figure 11).", figure)
        parts = {model: cells(own, "size") for model, own in rows.groupby("model", sort=False)}
        parts["tokens by the rule"] = wide(rows, "size", "missing_share").map(share)
        shown = stacked(parts, "model").rename(columns="{:g}%".format)
        report.table("data_size", "Perplexity by the share of training text.", shown)
