"""The final evaluation (thesis 3.9): choose on the rounds, train once more, score the evaluation set, and publish."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field
lazy from pandas import DataFrame

from lrlm_core.study.config.values import Count
from lrlm_core.study.jobs.kinds import CORPUS
from lrlm_core.study.running import paths
from lrlm_core.study.running.kind import Kind, Needs
from lrlm_core.study.running.plan import table_path
from lrlm_core.study.runs import Contender
from lrlm_core.study.stages.base import CorpusPlan, Stage
from lrlm_core.study.stages.final import analysis, publishing, retraining, selection
from lrlm_core.study.trials import model_name
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report

SELECT = Kind("select", selection.select, f"{CORPUS}/selection.json")
RETRAIN = Kind(
    "retrain", retraining.retrain, f"{CORPUS}/final/{{model}}/run{{run}}.scores", bundle="retraining", trains=True
)
PUBLISH = Kind("publish", publishing.publish, f"{paths.MODELS}/{{corpus}}/README.md")


class Published(NamedTuple):
    card: Path
    models: list[str]
    tables: list[Path]
    selection: Path
    figures: Path  # The corpus' rows of `final`.
    differences: Path
    runs: dict[str, Path]  # The scores of each trained model's first run, which has its file beside them.


def _pooled(contenders: Iterable[Contender]) -> list[Contender]:
    """One of each name, with those that are mixed first."""
    named: dict[str, Contender] = {}
    for each in contenders:
        named[each.name] = each._replace(runs=[*named[each.name].runs, *each.runs]) if each.name in named else each
    return sorted(named.values(), key=lambda each: not each.mixes)


def _mixtures(corpus: CorpusPlan, trained: list[Contender]) -> dict[str, list[str]]:
    """The parts of each unit's mixture."""
    parts: dict[str, list[str]] = {}
    for contender in trained:
        if contender.mixes and corpus.config.stages["interpolation"].enabled:
            parts.setdefault(model_name("mixture", contender.runs[0].unit), []).append(contender.name)
    return {name: own for name, own in parts.items() if len(own) > 1}


def _generator(corpus: CorpusPlan) -> dict[str, Any] | None:
    """Of artificial text, if the models see just what it made, so that its own score is a floor."""
    settings = corpus.settings
    untouched = (
        settings.prepare
        and corpus.config.prepare.case == "lower"
        and not (settings.test or settings.delete or settings.letters)
    )
    return corpus.sources[0]["generate"] if untouched and len(corpus.sources) == 1 else None


class Final(Stage):
    seeds: Annotated[Count, Field(le=100)] = 3
    resamples: Annotated[Count, Field(ge=100, le=100_000)] = 1000

    def _retrained(self, corpus: CorpusPlan, contender: Contender, chosen: Path) -> Iterator[Path]:
        largest = contender.runs[-1]
        for number in range(1, (self.seeds if "seed" in largest.grid[0] else 1) + 1):
            only_copies = number == 1 and all(map(corpus.keeps_model, contender.runs))
            yield corpus.study.add(
                RETRAIN,
                corpus.place | {"model": paths.model_file(contender.name), "run": number},
                Needs(corpus.costs.analysing) if only_copies else corpus.needs_of(largest),
                corpus=corpus.text(),
                selection=chosen,
                model=contender.name,
                recipe=largest.recipe(corpus.config),
                run=number,
                candidates=corpus.train(contender.runs) if corpus.has_one_round and number == 1 else [],
            )

    def published(self, corpus: CorpusPlan) -> Published | None:
        """Plan the whole stage. It has nothing to do if no other stage trains a model for it."""
        config, study = corpus.config, corpus.study
        stages = (stage for stage in config.stages.values() if stage.enabled and stage.applies_to(corpus))
        contenders = _pooled(each for stage in stages for each in stage.contenders(corpus))
        if not (self.enabled and (trained := [each for each in contenders if not each.is_external])):
            return None
        candidates = {each.name: [each.scores] if each.scores else corpus.train(each.runs) for each in trained}
        mixtures = _mixtures(corpus, trained)
        chosen = study.add(
            SELECT, corpus.place, Needs(corpus.costs.analysing), candidates=candidates, mixtures=mixtures
        )
        runs = {
            each.name: [each.scores] if each.scores else list(self._retrained(corpus, each, chosen))
            for each in contenders
        }
        shared: dict[str, Any] = {"corpus": corpus.text(), "selection": chosen, "runs": runs}
        shared |= {"resamples": self.resamples, "seed": config.seed}
        figures = corpus.rows("final", analysis.final, None, generate=_generator(corpus), **shared)
        differences = corpus.rows("differences", analysis.differences, None, **shared)
        card = study.add(
            PUBLISH,
            corpus.place,
            Needs(corpus.costs.publishing),
            selection=chosen,
            figures=figures,
            runs=(firsts := {each.name: runs[each.name][0] for each in trained}),
            corpus=corpus.settings.model_dump(include={"name", "licence", "credit"}),
        )
        tables = list(map(table_path, ("final", "differences")))
        return Published(card, [*candidates, *mixtures], tables, chosen, figures, differences, firsts)

    def plan(self, corpus: CorpusPlan) -> list[Path]:
        published = self.published(corpus)
        return [*published.tables, published.card] if published else []

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        """Each pair's winner, where its interval leaves out zero; and each mixture against the part closest to it."""
        pairs = results.read("tables/differences.csv")
        if pairs.empty:
            return {}
        pairs["winner"] = pairs["model"].where(pairs["high"] < 0, pairs["baseline"].where(pairs["low"] > 0, ""))
        rows = results.read("tables/final.csv")
        parts = list(rows.loc[rows["weight"].notna(), "model"]) if "weight" in rows else []
        with_parts = pairs[pairs["model"].eq("subword-mixture") & pairs["baseline"].isin(parts)]
        with_parts = with_parts[with_parts["baseline"].str.startswith("subword-")]
        pairs["best_part"] = pairs.index.isin(with_parts.groupby("corpus")["percent"].idxmax())
        return {"differences": pairs}

    @staticmethod
    def section(report: Report) -> None:
        import pandas as pd

        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import (
            by_corpus,
            family_label,
            in_sentence,
            model_label,
            number,
            outcome,
            share,
            signed_percent,
            wide,
            winners,
            with_interval,
            with_seeds,
        )
        from lrlm_core.study.trials import is_built_in

        rows = report.read("tables/final.csv", publish=True)
        best = rows[rows["best"]].set_index("corpus")
        finding = f"Chosen without the evaluation set, the model to use is {winners(best['model'].map(in_sentence))}."
        spelt = best.reindex(columns=["bits_per_character"])["bits_per_character"].dropna()
        for words, values in (
            ("bits per character are", spelt),
            ("perplexity is", best["perplexity"].drop(spelt.index)),
        ):
            finding += f" On that set its {words} {by_corpus(values, number)}." if len(values) else ""
        findings = [f"{finding} It is best.lm in each corpus' folder under models/."]
        if report.config["subwords"]["enabled"] and not report.config["neural"]["enabled"]:
            findings.append("The stage neural would add the LSTM and the Transformer to the comparison.")
        pairs = pd.DataFrame(columns=["corpus", "model", "baseline", "measure", "best_part"])
        if report.has("statistics/differences.csv"):
            pairs = report.read("statistics/differences.csv", publish=True)
        if len(duel := pairs[pairs["model"].eq("rnn") & pairs["baseline"].eq("ngram")].set_index("corpus")):
            findings.append(
                f"Between the word n-gram and the RNN, {winners(duel.apply(outcome, axis=1))}. The RNN's perplexity "
                f"differs by {by_corpus(duel['percent'], signed_percent)}."
            )
        text = [
            "The chosen models are retrained on the whole development set, or on a fixed split's training text, and "
            "scored once on the evaluation set. A figure is the mean over seeds, with its 95% bootstrap interval in "
            "square brackets and the standard deviation over seeds after ±."
        ]
        if rows["model"].isin(["floor", "subword-floor"]).any():
            text.append(
                "The floor is what the generator of the artificial text itself scores on the same tokens, which no "
                "model can expect to beat."
            )
        if rows["measure"].nunique() > 1:
            text.append(
                "A word model that leaves unknown words unspelt cannot be compared with models that pay for every "
                "character. The recommendation rests on the latter."
            )
        report.section("final", "Final evaluation", findings, text, leads=True)

        # %%
        rows = report.read("tables/final.csv")
        rows = rows.assign(text=with_seeds(rows))[rows["model"].map(is_built_in)]
        if len(own := rows[rows["measure"] == "perplexity"]):
            shown = wide(own, "model", "text").fillna("–").rename(columns=model_label)
            shown["unknown words"] = own.groupby("corpus")["oov_rate"].first().map(share)
            report.table("final", "Perplexity of the word models (the thesis' Table 7).", shown)
        if len(own := rows[rows["measure"] != "perplexity"]):
            shown = wide(own, "model", "text").fillna("–").rename(columns=family_label)
            units = own["unit"].unique()
            on = units[0] if len(units) == 1 else "each on the unit that was chosen for it"
            report.table("final_subwords", f"Bits per character of the subword models ({on}).", shown)
        ran = report.read("tables/final.csv").dropna(subset="settings")
        lines = (f"{row.corpus}, {row.model} on {row.unit}: {row.settings}" for row in ran.itertuples())
        report.listing("The settings that ran", "\n".join(lines))

        # %%
        if report.has("statistics/differences.csv"):
            pairs = report.read("statistics/differences.csv")
            pairs = pairs[pairs["model"].map(is_built_in) & pairs["baseline"].map(is_built_in)]
            pairs["pair"] = [
                " against ".join(map(family_label, pair)) for pair in pairs[["model", "baseline"]].to_numpy()
            ]
            against_ngram = pairs[pairs["baseline"] == "subword-ngram"]
            subwords = pd.concat(
                (against_ngram, pairs[pairs["best_part"]].assign(pair="mixture against its best part"))
            )
            for name, what, own in (
                ("differences", "perplexity between word models", pairs[pairs["measure"] == "perplexity"]),
                ("differences_subwords", "bits per character between subword models", subwords),
            ):
                if len(own):
                    shown = wide(own.assign(text=with_interval(own, "percent", signed_percent)), "pair", "text")
                    caption = f"Differences in {what}, with paired-bootstrap 95% intervals."
                    report.table(name, f"{caption} Below zero, the first is better.", shown)
            if len(against_ngram):
                drawn = against_ngram.assign(model=against_ngram["model"].map(family_label))
                label = "Bits per character against the n-gram (%); lower is better"
                caption = "Each subword model against the subword n-gram, with paired-bootstrap 95% intervals."
                report.figure(
                    "against_ngram", caption, figures.intervals(drawn, "percent", label, "model"), publish=True
                )
