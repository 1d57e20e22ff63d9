"""Do related languages help? Training on them first, and then on little of a target corpus."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator
lazy from pandas import DataFrame

from lrlm_core.families import declared
from lrlm_core.study.config.values import Fraction, Grid, Some
from lrlm_core.study.jobs.kinds import CORPUS
from lrlm_core.study.running.kind import Kind
from lrlm_core.study.runs import Run
from lrlm_core.study.stages.base import Config, Corpus, CorpusPlan, Stage
from lrlm_core.study.stages.subwords import Subwords
from lrlm_core.study.stages.transfer import jobs
lazy from lrlm_core.study.analysis.over_rounds import BITS, chosen_by_validation, over_rounds
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report

PRETRAIN = Kind("pretrain", jobs.pretrain, f"{CORPUS}/pretrained/{{family}}.lm", priority=1, trains=True)


def _tunable(family: str) -> str:
    if "learning_rate" not in declared(family).settings.names():
        raise ValueError(f"{family} has no learning rate, so it cannot be tuned")
    return family


class Transfer(Stage):
    enabled: bool = False
    sources: list[str] = []
    target: Corpus | None = None
    families: Some[Annotated[str, AfterValidator(_tunable)]] = ["rnn"]
    fractions: Grid[Fraction] = [0.03, 0.1, 0.3]
    rates: Grid[Fraction] = [0.05, 0.25, 1.0]  # On little text, the full rate erases most of the pretraining.

    requires = ("subwords",)

    def check(self, config: Config) -> None:
        config.require_corpora("transfer.sources", self.sources)
        if not (self.sources and self.target):
            raise ValueError("transfer needs sources and a target")

    def further_corpora(self) -> list[Corpus]:
        return [self.target] if self.target else []

    def applies_to(self, corpus: CorpusPlan) -> bool:
        return corpus.settings is self.target

    def _pretrained(self, target: CorpusPlan, run: Run) -> Path:
        sources = [target.study.corpora[name] for name in self.sources]
        return target.study.add(
            PRETRAIN,
            target.place | {"family": run.family},
            target.needs_of(run, sum(source.costs.words for source in sources)),
            target=target.text(),
            sources=[source.text() for source in sources],
            recipe=run.recipe(target.config),
            settings=run.grid[0],
        )

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        config, subwords = corpus.config, corpus.config.of(Subwords)
        whole = list(subwords.runs(config, self.families))
        full_rates = {run.family: run.grid[0]["learning_rate"] for run in whole}
        runs: list[Run] = []
        for fraction in self.fractions:
            runs += subwords.runs(config, ["ngram", *self.families], fraction=fraction)
            for run in whole:
                grid = (run.grid[0] | {"learning_rate": share * full_rates[run.family]} for share in self.rates)
                start = self._pretrained(corpus, run)
                runs.append(
                    Run(run.family, *grid, unit=run.unit, fraction=fraction, rounds=run.rounds, start_from=start)
                )
        yield corpus.table("transfer", jobs.rows, scores=corpus.train(runs), full_rates=full_rates)

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        rows = results.rounds("transfer")
        rows = chosen_by_validation(rows.assign(pretrained=rows["pretrained"].notna()), "fraction", "pretrained")
        return {"transfer": over_rounds(rows, "pretrained", "first", ("model", "fraction"), BITS, ["words"])}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import cells, family_label, listing, signed_percent

        rows = report.read("statistics/transfer.csv", publish=True)
        rows["model"], rows["size"] = (
            rows["model"].map(family_label),
            (rows["words"] / 1000).map("{:.3g}".format).map(float),
        )
        rows["amount"] = (1000 * rows["size"]).map("{:,.0f} words".format)
        rows["change"] = rows["change_in_mean"].map(signed_percent) + " at " + rows["amount"]
        sources, target = listing(report.config["transfer"]["sources"]), rows["corpus"].iloc[0]
        tuned = rows[rows["pretrained"]].groupby("model", sort=False)["change"]
        changes = "; and ".join(f"the {model}'s bits per character by {listing(own)}" for model, own in tuned)
        finding = f"On {target}, first training on {sources} changes {changes}."
        method = (
            f"A pretrained model learns its pieces and its weights from {sources}, and is then tuned and tested on "
            f"{target}, at the learning rate that does best on the validation fold. The others see {target} alone."
        )
        report.section("transfer", "Do related languages help?", [finding], [method])

        rows["model"] += rows["pretrained"].map({True: ", pretrained", False: ""})
        labels = f"Training words of {target}, in thousands (log scale)", "Bits per character"
        figure = figures.lines(rows, "size", "bits_per_character", labels, series="model", log="x")
        report.figure("transfer", "With and without pretraining on related languages.", figure)
        shown = cells(rows.assign(corpus=rows["model"]), "amount", "bits_per_character").rename_axis("model")
        report.table("transfer", f"Bits per character on {target}.", shown)
