"""The user's own experiment: any family with any of its options, beside other tools' scores."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import model_validator
lazy from pandas import DataFrame

from lrlm_core import families
from lrlm_core.study.jobs.kinds import CORPUS
from lrlm_core.study.running import paths
from lrlm_core.study.running.kind import Kind, Needs
from lrlm_core.study.runs import Contender, Run
from lrlm_core.study.stages.base import Config, CorpusPlan, Stage
from lrlm_core.study.stages.choose.picking import ROLES
from lrlm_core.study.stages.final.publishing import BEST
from lrlm_core.study.stages.models import jobs
from lrlm_core.study.stages.models.entries import Entry
from lrlm_core.study.trials import is_built_in
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report
lazy from lrlm_core.study.stages.models import statistics

TAKE_SCORES = Kind("take_scores", jobs.take_scores, f"{CORPUS}/external/{{model}}.scores", priority=1)


class Models(Stage):
    entries: list[Entry] = []

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, value: Any) -> Any:
        """The config gives the entries alone."""
        if isinstance(value, dict) and not value.keys() <= {"enabled", "entries"}:
            value = [{key: item for key, item in value.items() if key != "enabled"}]
        return {"entries": value} if isinstance(value, list) else value

    def _entries_of(self, corpus: str) -> list[Entry]:
        return [entry for entry in self.entries if corpus in (entry.corpora or [corpus])]

    def check(self, config: Config) -> None:
        for index, entry in enumerate(self.entries):
            config.require_corpora(f"models[{index}].corpora", entry.corpora)
            scored = [corpus for corpus in config.corpora if entry in self._entries_of(corpus.name)]
            if entry.scores and len(scored) > 1:
                raise ValueError(
                    f"models[{index}]: say which corpus the scores are of, as in `corpora: {scored[0].name}`"
                )
            if entry.scores and not scored[0].test:
                raise ValueError(
                    f"models[{index}]: the scores must be of a fixed test set; give {scored[0].name} a `test`"
                )
        for corpus in config.corpora:
            entries = self._entries_of(corpus.name)
            names = [point.name for entry in entries for point in entry.points()]
            names += (entry.name for entry in entries if entry.scores and entry.name)
            seen = set()
            for name in map(str.casefold, names):
                if name in seen:
                    raise ValueError(f"models: two are called {name!r}; give them different names")
                if name in (BEST, *ROLES) or is_built_in(name):
                    raise ValueError(f"models: the study uses the name {name!r} itself; choose another")
                seen.add(name)

    def contenders(self, corpus: CorpusPlan) -> Iterator[Contender]:
        config = corpus.config
        for entry in self._entries_of(corpus.name):
            if entry.scores and entry.name:
                scores = corpus.study.add(
                    TAKE_SCORES,
                    corpus.place | {"model": paths.model_file(entry.name)},
                    Needs(corpus.costs.analysing),
                    corpus=corpus.text(),
                    scores=corpus.user_file(entry.scores),
                    test=corpus.test,
                    reading=corpus.reading,
                )
                yield Contender(entry.name, [], scores, mixes=False, is_external=True)
            for name, options, units, word_list in entry.points():
                assert entry.family is not None
                run = Run(
                    entry.family,
                    config.settings_for(entry.family, **options),
                    unit=units.pop("unit"),
                    unknown_words=config.unknown_words.model_dump() | units,
                    word_list=corpus.user_file(word_list) if word_list else None,
                    inputs=list(map(corpus.user_file, families.declared(entry.family).settings.inputs_among(options))),
                )
                yield Contender(name, [run], mixes=False)

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        scores = {
            each.name: [each.scores] if each.scores else corpus.train(each.runs) for each in self.contenders(corpus)
        }
        points = (point for entry in self._entries_of(corpus.name) for point in entry.points())
        if scores:
            word_lists = {point.name: point.word_list for point in points if point.word_list}
            yield corpus.table("models", jobs.rows, scores=scores, word_lists=word_lists)

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        return statistics.of(results)

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import (
            model_label,
            share,
            signed_percent,
            with_error,
            with_interval,
            with_seeds,
        )

        rows = report.read("statistics/models.csv", publish=True).set_index(["corpus", "model"])
        text = [
            "A word model has bits per character only if it knows every word of the text. Perplexities can be compared "
            "only between models of one vocabulary; a subword model's is for each piece."
        ]
        report.section("models", "Your models", text=text)
        caption = "The settings that ran, including those that training chose. A range is over rounds."
        report.table(
            "models_settings",
            caption,
            rows.set_index("family", append=True)[["settings"]].rename(columns=str.capitalize),
            prose=True,
        )
        if len(rows := rows[rows["rounds"] > 0]):
            for measure, label in (("perplexity", "Perplexity"), ("bits_per_character", "Bits per character")):
                spread = rows.reindex(columns=[measure, f"{measure}_standard_error"])
                rows[label] = [with_error(*pair) for pair in spread.to_numpy()]
            rows["Unknown words"] = rows["oov_rate"].map(share)
            caption = "On the test folds, or on a fixed split's test text."
            report.table("models", caption, rows[["Perplexity", "Bits per character", "Unknown words"]])

        # %%
        if report.has("statistics/models_final.csv"):
            rows = report.read("statistics/models_final.csv", publish=True)
            rows["Measure"], rows["Figure"] = rows["measure"].str.replace("_", " "), with_seeds(rows)
            caption = (
                "On the evaluation set, with 95% bootstrap intervals, and the standard deviation over seeds after ±."
            )
            report.table("models_final", caption, rows.set_index(["corpus", "model"])[["Measure", "Figure"]])

        # %%
        if report.has("statistics/models_differences.csv"):
            pairs = report.read("statistics/models_differences.csv", publish=True)
            pairs["Against"], pairs["Measure"] = (
                pairs["baseline"].map(model_label),
                pairs["measure"].str.replace("_", " "),
            )
            pairs["Difference"] = with_interval(pairs, "percent", signed_percent)
            caption = (
                "Each model against the recommended one or, where those cannot be compared, against the first that "
                "can, with paired-bootstrap 95% intervals. Below zero, the model is the better."
            )
            shown = pairs.set_index(["corpus", "model"])[["Against", "Measure", "Difference"]]
            report.table("models_differences", caption, shown)
            pairs["pair"] = pairs["model"] + " against " + pairs["Against"]
            figure = figures.dots(pairs, "percent", "pair", "Difference (%); lower is better", zero=True)
            report.figure("models", "The same differences.", figure)
