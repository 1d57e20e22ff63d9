"""From the thesis' training of the RNN to the default, to tell the trainer's part from the language's."""

from collections.abc import Iterator
from pathlib import Path

lazy from pandas import DataFrame

from lrlm_core.rnn.recipes import RECIPES
from lrlm_core.study.analysis.rounds import rounds
from lrlm_core.study.config.values import Count, Hidden, Some
from lrlm_core.study.runs import Run
from lrlm_core.study.stages.base import CorpusPlan, Stage
from lrlm_core.study.stages.ngram import Ngram
from lrlm_core.study.stages.rnn import Recipe, Rnn
lazy from lrlm_core.study.analysis.over_rounds import over_rounds
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report


class Recipes(Stage):
    steps: Some[Recipe] = list(RECIPES)
    hidden: Hidden = 100
    rounds: Count = 3

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        config = corpus.config
        runs = [config.of(Ngram).run([5], rounds=self.rounds)]
        for recipe in self.steps:
            runs.append(
                Run("rnn", config.of(Rnn).options(config, hidden=self.hidden, recipe=recipe), rounds=self.rounds)
            )
        yield corpus.table("recipes", rounds, scores=corpus.train(runs))

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        return {"recipes": over_rounds(results.rounds("recipes").fillna({"recipe": "5-gram"}), "recipe", "first")}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import by_corpus, cells, wide

        stage = report.config["recipes"]
        changes = wide(report.read("statistics/recipes.csv"), "recipe", "change_in_mean")
        first, last = stage["steps"][0], stage["steps"][-1]
        thesis, tuned = (by_corpus(changes[step], lambda change: f"{1 + change / 100:.2f}") for step in (first, last))
        finding = (
            f"As a multiple of the 5-gram's, the {stage['hidden']}-unit RNN's perplexity is {thesis} with the {first} "
            f"recipe, and {tuned} with the {last} recipe."
        )
        method = (
            "Each step keeps the ones before it. What the steps remove of a gap to the n-gram is owed to the trainer; "
            "only what remains can be owed to the language."
        )
        report.section("recipes", "The trainer or the language?", [finding], [method])

        # %%
        rows = report.read("statistics/recipes.csv", publish=True)
        labels = {
            "rnnlm": "rnnlm (the thesis')",
            "rnnlm+classes": "+ classes by spelling",
            "rnnlm+biases": "+ output biases",
            "rnnlm+unknown": "+ unknown input",
            "rnnlm+optimiser": "+ optimiser",
            "tuned": "+ regularisation (tuned)",
        }
        rows["step"] = rows["recipe"].replace(labels)
        steps = [labels.get(step, step) for step in (*stage["steps"], "5-gram")]
        figure = figures.dots(rows, "perplexity", "step", "Perplexity", order=steps)
        report.figure("recipes", "From the thesis' training to the default, beside the 5-gram.", figure, publish=True)
        report.table("recipes", f"Perplexity after each step, at {stage['hidden']} units.", cells(rows, "step")[steps])
