"""The report's first screen: which model to use for each corpus, and how sure that is."""

from collections.abc import Iterator
from pathlib import Path

lazy from pandas import DataFrame

from lrlm_core.study.jobs.kinds import CORPUS
from lrlm_core.study.running.kind import Kind, Needs
from lrlm_core.study.running.plan import table_path
from lrlm_core.study.stages.base import CorpusPlan, Stage
from lrlm_core.study.stages.final.stage import Final
from lrlm_core.study.stages.verdict import jobs
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report
lazy from lrlm_core.study.stages.verdict import answers

USE = Kind("use", jobs.use, f"{CORPUS}/use.json")


class Verdict(Stage):
    has_key = False

    def applies_to(self, corpus: CorpusPlan) -> bool:
        return super().applies_to(corpus) and corpus.config.stages["report"].enabled

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        final = corpus.config.of(Final)
        if not (published := final.published(corpus)):
            return
        text, needs, selection = corpus.text(), Needs(corpus.costs.publishing), published.selection
        used = corpus.study.add(USE, corpus.place, needs, corpus=text, selection=selection, runs=published.runs)
        corpus.timed.append(used)
        corpus.rows("doubling", jobs.doubling, needs, corpus=text, resamples=final.resamples, seed=corpus.config.seed)
        corpus.rows("gains", jobs.gains, None, selection=selection, differences=published.differences)
        corpus.rows("verdict", jobs.verdict, None, corpus=text, split=corpus.split, used=used, runs=published.runs)
        yield published.card
        yield from map(table_path, ("verdict", "gains", "doubling"))

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        gains = results.read("tables/gains.csv")
        return {"verdict": answers.gathered(results)} | ({"gains": gains} if len(gains) else {})

    @staticmethod
    def section(report: Report) -> None:
        import pandas as pd

        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import model_label
        from lrlm_core.study.stages.verdict import answers

        report.read("statistics/verdict.csv", publish=True)
        rows, name = answers.with_key_times(report), report.config["name"]
        notices = [f"{row['corpus']}: " * (len(rows) > 1) + text for row in rows for text in answers.notices(row)]
        report.section("verdict", "Verdict", notices=notices)
        caption = "The model was chosen without the evaluation set, and measured on it. Brackets hold 95% intervals."
        if len(rows) == 1:
            shown = pd.DataFrame({rows[0]["corpus"]: answers.in_full(rows[0], name)}).rename_axis("")
        else:
            shown = pd.DataFrame({row["corpus"]: answers.in_brief(row) for row in rows}).T.rename_axis("corpus")
            caption += (
                f" Use it as in: {answers.command(rows[0], name)}. Where ARPA is "
                "needed, take ngram.arpa beside it. Twice the text is what an n-gram gained from the last doubling."
            )
        report.table("verdict", caption, shown, prose=True)

        # %%
        if report.has("statistics/gains.csv") and len(
            gains := report.read("statistics/gains.csv").dropna(subset="low")
        ):
            gains["model"], label = gains["model"].map(model_label), "Against the best n-gram (%); lower is better"
            if gains["corpus"].nunique() == 1:
                what, figure = "Each model", figures.dots(gains, "percent", "model", label, zero=True)
            else:
                what, figure = "The model to use", figures.intervals(gains[gains["best"]], "percent", label, "model")
            report.figure("verdict", f"{what} against the best n-gram, with 95% intervals.", figure, publish=True)
