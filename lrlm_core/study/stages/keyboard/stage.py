"""What each final model saves someone who types on a keyboard that offers suggestions."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field

from lrlm_core.study.config.values import Count
from lrlm_core.study.running.kind import Needs
from lrlm_core.study.running.plan import table_path
from lrlm_core.study.stages.base import CorpusPlan, Stage
from lrlm_core.study.stages.final.stage import Final
from lrlm_core.study.stages.keyboard import analysis
lazy from lrlm_core.study.report.report import Report


class Keyboard(Stage):
    enabled: bool = False
    words: Count = 500
    suggestions: Annotated[Count, Field(le=20)] = 3

    requires = ("final",)

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        if published := corpus.config.of(Final).published(corpus):
            corpus.rows(
                "keyboard",
                analysis.keyboard,
                Needs(corpus.costs.publishing._replace(seconds=60 + corpus.costs.publishing.seconds)),
                corpus=corpus.text(),
                card=published.card,
                selection=published.selection,
                seed=corpus.config.seed,
                models=sorted(published.models, key=lambda name: name.startswith("subword")),
                words=self.words,
                suggestions=self.suggestions,
            )
            yield table_path("keyboard")

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report.wording import (
            by_corpus,
            model_label,
            share,
            signed,
            standing,
            wide,
            winners,
            with_interval,
        )

        stage, rows = report.config["keyboard"], report.read("tables/keyboard.csv").set_index("corpus")
        is_own = rows["model"] == rows["baseline"]
        finding = (
            f"With {stage['suggestions']} suggestions, the recommended model saves "
            f"{by_corpus(rows.loc[is_own, 'keystrokes_saved'], share)} of the keystrokes."
        )
        if len(others := rows[~is_own]):
            finding += f" In keystrokes, {winners(standing(others, higher_is_better=True))}."
        method = (
            f"Each final model suggests words to a typist of about {stage['words']:,} words of the "
            "evaluation set, who taps a word as soon as it is offered, at the cost of one key. Word and subword models "
            "can be compared here, since all of the text is typed."
        )
        report.section("keyboard", "At the keyboard", [finding], [method])

        # %%
        rows = report.read("tables/keyboard.csv", publish=True)
        rows["model"] = rows["model"].map(model_label)
        rows["saved"] = rows["keystrokes_saved"].map(share) + (100 * rows["standard_error"]).map(" ({:.1f})".format)
        rows["right"] = rows["next_word_accuracy"].map(share) + " / " + rows["next_word_offered"].map(share)
        rows["change"] = with_interval(rows, "points", signed).where(~is_own.to_numpy(), "recommended")
        tables = [wide(rows, "model", column).fillna("–") for column in ("saved", "change", "right")]
        keys, changes, words = (table.T if len(table) < len(table.columns) else table for table in tables)
        report.table("keystrokes", "Keystrokes saved, with the standard error over sentences.", keys)
        caption = "Points of keystrokes saved, against the recommended model, with paired-bootstrap 95% intervals."
        report.table("keystrokes_against", caption, changes)
        caption = "Words that were the first suggestion / among the suggestions, before any letter was typed."
        report.table("next_word", caption, words)
