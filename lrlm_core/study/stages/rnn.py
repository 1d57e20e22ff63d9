"""Word RNNs of each hidden size (thesis 3.5)."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator
lazy from pandas import DataFrame

from lrlm_core.rnn.recipes import RECIPES
from lrlm_core.study.analysis.rounds import rounds
from lrlm_core.study.config.values import Count, Grid, Hidden, Threads
from lrlm_core.study.runs import Contender, Run
from lrlm_core.study.stages.base import Config, CorpusPlan, Stage
lazy from lrlm_core.study.analysis.over_rounds import as_chosen, best_of, over_rounds
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report


def _recipe(name: str) -> str:
    if name not in RECIPES:
        raise ValueError(f"choose from {', '.join(RECIPES)}")
    return name


Recipe = Annotated[str, AfterValidator(_recipe)]


class Rnn(Stage):
    hidden: Grid[Hidden] = [5, 10, 15, 20, 25, 30, 50, 75, 100, 150, 200, 300]
    classes: Annotated[Count, Field(le=10_000)] = 100
    recipe: Recipe = "tuned"
    epochs: Annotated[float, Field(ge=0.001, le=10_000)] | None = None
    threads: Threads = 1

    @model_validator(mode="after")
    def _threads_fit(self) -> Self:
        if self.threads > 1 and not RECIPES[self.recipe].adaptive:
            raise ValueError(f"the recipe {self.recipe} runs on one thread")
        return self

    def options(self, config: Config, **changes: Any) -> dict[str, Any]:
        """The options of every stage's RNNs, with that stage's changes."""
        own = self.model_dump(include={"classes", "recipe", "epochs", "threads"})
        if changes.get("recipe", self.recipe) != self.recipe:
            own["threads"] = 1
        return config.settings_for("rnn", **own | changes)

    def runs(self, config: Config, variant: str = "strip") -> list[Run]:
        return [Run("rnn", self.options(config, hidden=hidden), variant=variant) for hidden in self.hidden]

    def contenders(self, corpus: CorpusPlan) -> Iterator[Contender]:
        yield Contender("rnn", self.runs(corpus.config))

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        yield corpus.table("rnn", rounds, scores=corpus.train(self.runs(corpus.config)))

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        sizes = over_rounds(rows := results.rounds("rnn"), "hidden", against="previous")
        last_step = sizes[sizes["hidden"] == sizes["hidden"].max()].set_index("corpus")["change_in_mean"]
        best = best_of(sizes)[["hidden", "lead"]].assign(perplexity=as_chosen(rows), last_step=last_step)
        return {"rnn": sizes, "rnn_best": best}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import by_corpus, cells, number, signed_percent, support, winners

        best, sizes = report.read("statistics/rnn_best.csv").set_index("corpus"), report.config["rnn"]["hidden"]
        finding = (
            f"Validation chooses {winners(best['hidden'].map('{} units'.format))}. {support(best['lead'])} With each "
            f"round's own choice, the RNN's test perplexity is {by_corpus(best['perplexity'], number)}."
        )
        if len(sizes) > 1:
            change = by_corpus(best["last_step"], signed_percent)
            finding += f" The last step, from {sizes[-2]} to {sizes[-1]} units, changes it by {change}."
        method = f"One sigmoid layer, with an output of {report.config['rnn']['classes']} frequency classes."
        report.section("rnn", "RNN size", [finding], [method])

        # %%
        rows = report.read("statistics/rnn.csv", publish=True)
        small, large = rows[rows["hidden"] <= 30], rows[rows["hidden"] > 30]
        parts = [("rnn_size", "by hidden size", rows, "Figures 7 and 8", rows, "Tables 3 and 4")]
        if small["hidden"].nunique() > 1 and large["hidden"].nunique() > 1:
            parts = [
                ("rnn_small", "of small networks", small, "Figure 7", small, "Table 3"),
                ("rnn_size", "by hidden size", rows, "Figure 8", large, "Table 4"),
            ]
        for name, what, drawn, its_figure, listed, its_table in parts:
            if len(sizes) > 1:
                figure = figures.lines(drawn, "hidden", "perplexity", ("Hidden units", "Perplexity"))
                report.figure(name, f"Perplexity {what} (the thesis' {its_figure}).", figure, publish=drawn is rows)
            shown = cells(listed, "hidden").add_suffix(" units")
            report.table(name, f"Perplexity {what} (the thesis' {its_table}).", shown)
