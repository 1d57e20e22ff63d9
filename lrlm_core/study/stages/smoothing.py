"""Every smoothing method, at several data sizes."""

from collections.abc import Iterator
from pathlib import Path

lazy from pandas import DataFrame

from lrlm_core.ngram.smoothing import METHODS
from lrlm_core.study.analysis.rounds import rounds
from lrlm_core.study.config.values import Count, Fraction, Grid, Order, Some
from lrlm_core.study.runs import Contender, Run
from lrlm_core.study.stages.base import CorpusPlan, Stage
from lrlm_core.study.stages.ngram import Method
lazy from lrlm_core.study.analysis.over_rounds import best_of, over_rounds, percent_change
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report


class Smoothing(Stage):
    methods: Some[Method] = [
        "absolute-0.75" if name == "absolute" else name
        for name, method in METHODS.items()
        if method.normalised and name != "maximum-likelihood"
    ]
    order: Order = 5
    fractions: Grid[Fraction] = [0.25, 0.5, 1.0]
    rounds: Count = 3

    def _run(self, fraction: float) -> Run:
        grid = ({"order": self.order, "smoothing": method} for method in self.methods)
        return Run("ngram", *grid, fraction=fraction, rounds=self.rounds)

    def contenders(self, corpus: CorpusPlan) -> Iterator[Contender]:
        if 1 in self.fractions:
            yield Contender("ngram", [self._run(1.0)])

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        yield corpus.table("smoothing", rounds, scores=corpus.train(map(self._run, self.fractions)))

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        rows = results.rounds("smoothing")
        methods = over_rounds(rows, "smoothing", "best", ("fraction",))
        methods["rank"] = methods.groupby(["corpus", "fraction"])["perplexity"].rank(method="min")
        rows["ratio"] = rows["perplexity"] / rows.groupby(["corpus", "fraction", "round"])["perplexity"].transform(
            "min"
        )
        ratios = over_rounds(rows, "smoothing", "best", ("fraction",), "ratio")
        for statistic in ("mean", "median"):
            ratios[f"overall_{statistic}"] = ratios["smoothing"].map(rows.groupby("smoothing")["ratio"].agg(statistic))
        largest = methods[methods["fraction"] == methods["fraction"].max()]
        best = best_of(largest)[["smoothing", "perplexity", "lead"]]
        usual = largest[largest["smoothing"] == "modified-kneser-ney"].set_index("corpus")["perplexity"]
        best = best.assign(gain_over_modified_kneser_ney=0 - percent_change(best["perplexity"], usual))
        return {"smoothing": methods, "smoothing_ratios": ratios, "smoothing_best": best}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import by_corpus, number, support, wide, winners

        best = report.read("statistics/smoothing_best.csv").set_index("corpus")
        finding = f"Validation chooses {winners(best['smoothing'])}. {support(best['lead'])}"
        if "gain_over_modified_kneser_ney" in best:
            finding += f" Against modified Kneser-Ney it gains {by_corpus(best['gain_over_modified_kneser_ney'])}."
        method = (
            f"All methods are of order {report.config['smoothing']['order']}. Those that fit weights or discounts do "
            "so on the validation fold."
        )
        report.section("smoothing", "Smoothing", [finding], [method])

        # %%
        ratios = report.read("statistics/smoothing_ratios.csv")
        ratios["text"] = (100 * ratios["fraction"]).map("{:g}% of the text".format)
        best_first = list(ratios.sort_values("overall_mean", kind="stable")["smoothing"].unique())
        near = ratios[ratios["overall_median"] < 2]
        label = "Perplexity as a multiple of the best method's"
        report.figure(
            "smoothing",
            "Smoothing methods by corpus and data size, best first, less any at twice the best's perplexity.",
            figures.dots(near, "ratio", "smoothing", label, series="text", order=best_first),
        )

        # %%
        methods = report.read("statistics/smoothing.csv", publish=True)
        methods["text"] = (100 * methods["fraction"]).map("{:g}% of the text".format)
        largest = methods[methods["fraction"] == methods["fraction"].max()]
        ranks, many = wide(largest, "smoothing", "rank").map("{:.0f}".format), len(best) > 7
        shown = ranks if many else wide(largest, "smoothing", "perplexity").map(number) + " [" + ranks + "]"
        caption = f"{'Rank' if many else 'Perplexity and [rank]'} of each method, on {largest['text'].iloc[0]}."
        report.table("smoothing", caption, shown[best_first].T.rename_axis("method"))
        winning = wide(methods[methods["best"]], "text", "smoothing")
        report.table("smoothing_best", "The method that validation chooses at each data size.", winning, prose=True)
