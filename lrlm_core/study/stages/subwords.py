"""Each family on each of its subword units. The stages that compare families take each one's best."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

lazy from pandas import DataFrame

from lrlm_core.study.analysis.rounds import rounds
from lrlm_core.study.config.values import Count, Grid, Hidden, Order, Some, SubwordUnit
from lrlm_core.study.runs import Contender, Run
from lrlm_core.study.stages.base import Config, CorpusPlan, Stage
from lrlm_core.study.stages.families import Families
from lrlm_core.study.stages.neural import Neural
from lrlm_core.study.stages.ngram import Ngram
from lrlm_core.study.stages.rnn import Rnn
from lrlm_core.study.trials import model_name
lazy from lrlm_core.study.analysis.over_rounds import BITS, chosen_by_validation, over_rounds
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report


class Subwords(Stage):
    units: Some[SubwordUnit] = ["bpe:1000"]
    orders: Grid[Order] = [4, 6, 8]
    hidden: Hidden = 300
    rounds: Count = 3

    def options(self, config: Config, family: str) -> dict[str, Any]:
        """Of a family that is trained at one setting."""
        if family == "rnn":
            return config.of(Rnn).options(config, hidden=self.hidden, classes=None)
        return config.of(Neural).options(config, family)

    def runs(self, config: Config, families: Iterable[str], **conditions: Any) -> Iterator[Run]:
        """On the first unit, unless another is given."""
        conditions["mixes_across_units"] = len({*self.units, *self._units_of(config, "neural")}) > 1
        conditions = {"unit": self.units[0], "rounds": self.rounds, **conditions}
        for family in families:
            if family == "ngram":
                yield config.of(Ngram).run(self.orders, **conditions)
            else:
                yield Run(family, self.options(config, family), **conditions)

    def _units_of(self, config: Config, family: str) -> list[str]:
        return self.units if family in ("ngram", "rnn") else config.of(Neural).units or self.units[:1]

    def every_family(self, config: Config, **conditions: Any) -> Iterator[Run]:
        """On each of its units."""
        neural = config.of(Neural)
        for family in ("ngram", "rnn", *(neural.families if neural.enabled else [])):
            for unit in self._units_of(config, family):
                yield from self.runs(config, [family], unit=unit, **conditions)

    def contenders(self, corpus: CorpusPlan) -> Iterator[Contender]:
        return (Contender(model_name(run.family, run.unit), [run]) for run in self.every_family(corpus.config))

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        config = corpus.config
        runs = (run for run in self.every_family(config) if run.family in ("ngram", "rnn") or config.of(Neural).units)
        yield corpus.table("subwords", rounds, scores=corpus.train(runs))
        if not config.of(Neural).enabled:
            yield from config.of(Families).plan(corpus)

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        rows = chosen_by_validation(results.rounds("subwords"), "unit")
        return {"subwords": over_rounds(rows, "unit", "first", ("model",), BITS)}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import cells, family_label, support, winners

        rows = report.read("statistics/subwords.csv", publish=True)
        rows["model"], several = rows["model"].map(family_label), rows["unit"].nunique() > 1
        chosen = rows[rows["best"] & (rows.groupby("model")["unit"].transform("nunique") > 1)].set_index("corpus")
        findings = [
            f"For the {model}, validation chooses {winners(own['unit'])}."
            + ("" if chosen["lead"].eq("untested").all() else f" {support(own['lead'])}")
            for model, own in chosen.groupby("model", sort=False)
        ]
        if findings and chosen["lead"].eq("untested").all():
            findings.append("There are no intervals to test those choices by.")
        method = (
            "Subword models spell every word, seen or not, so they are scored on all of the text: all bits spent over "
            "its characters, counting one for each line end. Pieces are fitted on the training part alone."
        )
        report.section("subwords", "The choice of unit", findings, [method])
        if several:
            figure = figures.dots(rows, "bits_per_character", "unit", "Bits per character", series="model")
            report.figure("units", "Bits per character by unit.", figure)
        shown = cells(rows.assign(pair=rows["model"] + ", " + rows["unit"]), "pair", "bits_per_character")
        report.table("units", "Bits per character by model and unit.", shown.T if len(shown.columns) > 6 else shown)
