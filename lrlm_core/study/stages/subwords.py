"""The n-gram and the RNN on each subword unit. The first unit serves the stages that compare families."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator

from lrlm_core.study.analysis.rounds import rounds
from lrlm_core.study.config.values import Count, Grid, Hidden, Order, Some
from lrlm_core.study.runs import Contender, Run
from lrlm_core.study.stages.base import Config, CorpusPlan, Stage
from lrlm_core.study.stages.families import Families
from lrlm_core.study.stages.neural import Neural
from lrlm_core.study.stages.ngram import Ngram
from lrlm_core.study.stages.rnn import Rnn
from lrlm_core.study.trials import model_name
from lrlm_core.text.subwords import OWN_UNIT, parse_unit

if TYPE_CHECKING:
    from pandas import DataFrame

    from lrlm_core.study.analysis.results import Results
    from lrlm_core.study.report.report import Report


def _subword_unit(unit: str) -> str:
    if parse_unit(unit)[0] in ("word", OWN_UNIT):
        raise ValueError("choose char, bpe:N or unigram:N")
    return unit


class Subwords(Stage):
    units: Some[Annotated[str, AfterValidator(_subword_unit)]] = ["bpe:1000"]
    orders: Grid[Order] = [4, 6, 8]
    hidden: Hidden = 300
    rounds: Count = 3

    def options(self, config: Config, family: str) -> dict[str, Any]:
        """Of a family that is trained at one setting."""
        if family == "rnn":
            return config.of(Rnn).options(config, hidden=self.hidden, classes=None)
        return config.of(Neural).options(config, family)

    def runs(self, config: Config, families: Iterable[str], **conditions: Any) -> Iterator[Run]:
        conditions = {"unit": self.units[0], "rounds": self.rounds, **conditions}
        for family in families:
            if family == "ngram":
                yield config.of(Ngram).run(self.orders, **conditions)
            else:
                yield Run(family, self.options(config, family), **conditions)

    def every_family(self, config: Config, fraction: float = 1.0) -> Iterator[Run]:
        neural = config.of(Neural)
        return self.runs(config, ["ngram", "rnn", *(neural.families if neural.enabled else [])], fraction=fraction)

    def contenders(self, corpus: CorpusPlan) -> Iterator[Contender]:
        return (Contender(model_name(run.family, run.unit), [run]) for run in self.every_family(corpus.config))

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        runs = (run for unit in self.units for run in self.runs(corpus.config, ["ngram", "rnn"], unit=unit))
        yield corpus.table("subwords", rounds, scores=corpus.train(runs))
        if not corpus.config.of(Neural).enabled:
            yield from corpus.config.of(Families).plan(corpus)

    @staticmethod
    def statistics(results: "Results") -> dict[str, "DataFrame"]:
        from lrlm_core.study.analysis.over_rounds import BITS, chosen_by_validation, over_rounds

        rows = chosen_by_validation(results.rounds("subwords"), "unit")
        return {"subwords": over_rounds(rows, "unit", "first", ("model",), BITS)}

    @staticmethod
    def section(report: "Report") -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import cells, family_label, support, winners

        rows = report.read("statistics/subwords.csv", publish=True)
        rows["model"], several = rows["model"].map(family_label), rows["unit"].nunique() > 1
        findings = [
            f"For the {model}, validation chooses {winners(own['unit'])}. {support(own['lead'])}"
            for model, own in rows[rows["best"]].set_index("corpus").groupby("model", sort=False)
            if several
        ]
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
