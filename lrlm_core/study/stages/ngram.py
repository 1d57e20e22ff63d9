"""Word n-grams of each order (thesis 3.4)."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator
lazy from pandas import DataFrame

from lrlm_core.ngram.smoothing import find_method
from lrlm_core.study.analysis.rounds import rounds
from lrlm_core.study.config.values import Grid, Order
from lrlm_core.study.runs import Contender, Run
from lrlm_core.study.stages.base import CorpusPlan, Stage
lazy from lrlm_core.study.analysis.over_rounds import as_chosen, best_of, over_rounds
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report


def _with_probabilities(name: str) -> str:
    if not find_method(name).normalised:
        raise ValueError(f"{name} has no perplexity")
    return name


Method = Annotated[str, AfterValidator(_with_probabilities)]


class Ngram(Stage):
    orders: Grid[Order] = [1, 2, 3, 4, 5, 6]
    smoothing: Method = "modified-kneser-ney"

    def run(self, orders: list[int], **conditions: Any) -> Run:
        """N-grams of these orders, with the study's smoothing."""
        return Run("ngram", *({"order": order, "smoothing": self.smoothing} for order in orders), **conditions)

    def contenders(self, corpus: CorpusPlan) -> Iterator[Contender]:
        yield Contender("ngram", [self.run(self.orders)])

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        yield corpus.table("ngram", rounds, scores=corpus.train([self.run(self.orders)]))

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        orders = over_rounds(rows := results.rounds("ngram"), "order", against="previous")
        near = orders[orders["above_best"] <= 2].groupby("corpus", sort=False)["order"].min()
        best = best_of(orders)[["order"]].assign(perplexity=as_chosen(rows), lowest_order_within_2_percent=near)
        return {"ngram": orders, "ngram_best": best}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import by_corpus, cells, number, winners

        best = report.read("statistics/ngram_best.csv").set_index("corpus")
        finding = (
            "On validation text, the lowest n-gram order within 2% of the lowest perplexity is "
            f"{winners(best['lowest_order_within_2_percent'].map(str))}. With each round's own choice of order, "
            f"the test perplexity is {by_corpus(best['perplexity'], number)}."
        )
        method = f"The smoothing is {report.config['ngram']['smoothing']}, with no count cut-offs."
        report.section("ngram", "N-gram order", [finding], [method])

        # %%
        orders = report.read("statistics/ngram.csv", publish=True)
        figure = figures.lines(orders, "order", "perplexity", ("N-gram order", "Perplexity (log scale)"), log="y")
        report.figure("ngram_order", "Perplexity by n-gram order (the thesis' Figure 6).", figure)
        shown = cells(orders, "order").add_prefix("Order ")
        report.table("ngram_order", "Perplexity by n-gram order (the thesis' Table 2).", shown)
