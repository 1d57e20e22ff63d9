"""The RNN's sizes again, with punctuation kept as tokens (thesis 3.6)."""

from collections.abc import Iterator
from pathlib import Path

lazy import pandas as pd
lazy from pandas import DataFrame

from lrlm_core.study.analysis.rounds import rounds
from lrlm_core.study.config.values import Some
from lrlm_core.study.stages.base import Config, CorpusPlan, Stage
from lrlm_core.study.stages.rnn import Rnn
lazy from lrlm_core.study.analysis.over_rounds import over_rounds, percent_change
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report


class Punctuation(Stage):
    corpora: Some[str] | None = None

    def check(self, config: Config) -> None:
        config.require_corpora("punctuation.corpora", self.corpora)

    def applies_to(self, corpus: CorpusPlan) -> bool:
        """Text that is taken as it is has only one variant."""
        return super().applies_to(corpus) and corpus.settings.prepare and corpus.name in (self.corpora or [corpus.name])

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        runs = (run for variant in ("strip", "keep") for run in corpus.config.of(Rnn).runs(corpus.config, variant))
        yield corpus.table("punctuation", rounds, scores=corpus.train(runs))

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        rows = results.rounds("punctuation")
        kept = rows[rows["variant"] == "keep"]
        words_only = kept.assign(variant="keep, words only", perplexity=kept["words_only_perplexity"])
        variants = over_rounds(pd.concat((rows, words_only)), "variant", "first", ("hidden",))
        stripped = variants.groupby(["corpus", "hidden"])["perplexity"].transform("first")
        variants["change_on_stripping"] = percent_change(stripped, variants["perplexity"])
        change = variants.groupby(["corpus", "variant"], sort=False)["change_on_stripping"].mean().reset_index()
        return {"punctuation": variants, "punctuation_change": change}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import by_corpus, number, signed_percent, stacked, wide

        change = wide(report.read("statistics/punctuation_change.csv"), "variant", "change_on_stripping")
        finding = (
            "On average over the sizes, stripping punctuation changes the RNN's perplexity by "
            f"{by_corpus(change['keep'], signed_percent)}. With the punctuated models scored on words alone, the "
            f"change is {by_corpus(change['keep, words only'], signed_percent)}."
        )
        method = (
            "This is the one comparison of perplexities over different tokens. Scoring the punctuated models on words "
            "and sentence ends alone shows how much is owed to easy punctuation tokens; the sentence end stays easy, "
            "since a full stop gives it away."
        )
        report.section("punctuation", "Punctuation", [finding], [method])

        # %%
        rows = report.read("statistics/punctuation.csv", publish=True)
        rows["text"] = rows["variant"].map(
            {
                "strip": "punctuation stripped",
                "keep": "punctuation kept",
                "keep, words only": "kept, scored on words alone",
            }
        )
        figure = figures.lines(rows, "hidden", "perplexity", ("Hidden units", "Perplexity"), series="text")
        report.figure("punctuation", "The RNN with and without punctuation (the thesis' Figure 9).", figure)
        if rows["hidden"].nunique() > 6 and rows["hidden"].max() > 30:
            rows = rows[rows["hidden"] > 30]
        parts = {text: wide(own, "hidden", "perplexity").map(number) for text, own in rows.groupby("text", sort=False)}
        kept = rows[rows["variant"] == "keep"]
        parts["change on stripping"] = wide(kept, "hidden", "change_on_stripping").map(signed_percent)
        caption = "Perplexity with and without punctuation (the thesis' Table 5)."
        report.table("punctuation", caption, stacked(parts, "text").add_suffix(" units"))
