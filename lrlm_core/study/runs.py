"""The training runs that each stage asks for. Stages that ask for the same run share it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from lrlm_core.study.config.schema import Config


@dataclass(frozen=True)
class Run:
    """One training job on one corpus. Several n-gram settings, or tuning rates, share a job."""

    family: str
    label: str
    grid: list[dict[str, Any]] = field(compare=False)
    round: int
    unit: str = "word"
    variant: str = "strip"
    fraction: float = 1.0
    pretrained: bool = False

    @property
    def setting(self) -> str:
        """A folder name that tells this run from the family's others in its round."""
        parts = [self.label, self.unit, self.variant, f"share{self.fraction}", *["pretrained"] * self.pretrained]
        return re.sub(r"[^\w.-]", "", "-".join(parts))


class Runs:
    """A method for each stage, named after it."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.unit = config.subwords.units[0]
        self._neural = config.neural.families if config.neural.enabled else []

    def _rounds(self, most: int | None = None) -> range:
        split = self._config.split
        return range(1, min(split.rounds or split.folds, most or split.folds) + 1)

    def _ngrams(self, label: str, orders: Iterable[int], rounds: int | None = None, **where: Any) -> list[Run]:
        grid = [{"order": order, "smoothing": self._config.ngram.smoothing} for order in orders]
        return [Run("ngram", label, grid, number, **where) for number in self._rounds(rounds)]

    def _rnn_settings(self, hidden: int, recipe: str | None = None, depth: int | None = None) -> dict[str, Any]:
        rnn = self._config.rnn
        recipe = recipe or rnn.recipe
        shared = {"classes": rnn.classes, "epochs": rnn.epochs, "seed": self._config.seed}
        return {
            "hidden": hidden,
            "recipe": recipe,
            "depth": depth,
            "threads": rnn.threads if recipe == rnn.recipe else 1,
        } | shared

    def _rnns(self, settings: dict[str, Any], rounds: int | None = None, **where: Any) -> list[Run]:
        label = "hidden{hidden}-{recipe}".format(**settings) + (
            f"-depth{settings['depth']}" if settings["depth"] else ""
        )
        return [Run("rnn", label, [settings], number, **where) for number in self._rounds(rounds)]

    def subword_settings(self, family: str) -> dict[str, Any]:
        config = self._config
        if family == "rnn":
            return self._rnn_settings(config.subwords.hidden) | {"classes": None}
        return {"epochs": config.neural.epochs, "threads": config.neural.threads, "seed": config.seed}

    def _subwords(self, families: Iterable[str], **where: Any) -> Iterator[Run]:
        stage = self._config.subwords
        for family in families:
            if family == "ngram":
                yield from self._ngrams("orders", stage.orders, stage.rounds, **where)
            elif family == "rnn":
                yield from self._rnns(self.subword_settings(family), stage.rounds, **where)
            else:
                grid = [self.subword_settings(family)]
                yield from (Run(family, "default", grid, number, **where) for number in self._rounds(stage.rounds))

    def ngram(self) -> Iterator[Run]:
        yield from self._ngrams("orders", self._config.ngram.orders)

    def rnn(self, variant: str = "strip") -> Iterator[Run]:
        for hidden in self._config.rnn.hidden:
            yield from self._rnns(self._rnn_settings(hidden), variant=variant)

    def depth(self) -> Iterator[Run]:
        stage = self._config.depth
        for steps in stage.steps:
            yield from self._rnns(self._rnn_settings(stage.hidden, depth=steps), stage.rounds)

    def recipes(self) -> Iterator[Run]:
        stage = self._config.recipes
        yield from self._ngrams("order5", [5], stage.rounds)
        for recipe in stage.steps:
            yield from self._rnns(self._rnn_settings(stage.hidden, recipe), stage.rounds)

    def smoothing(self) -> Iterator[Run]:
        stage = self._config.smoothing
        grid = [{"order": stage.order, "smoothing": method} for method in stage.methods]
        for fraction in stage.fractions:
            yield from (
                Run("ngram", "methods", grid, number, fraction=fraction) for number in self._rounds(stage.rounds)
            )

    def punctuation(self) -> Iterator[Run]:
        yield from self.rnn("strip")
        yield from self.rnn("keep")

    def data_size(self) -> Iterator[Run]:
        stage = self._config.data_size
        for fraction in stage.fractions:
            yield from self._ngrams(f"order{stage.order}", [stage.order], fraction=fraction)
            yield from self._rnns(self._rnn_settings(stage.hidden), fraction=fraction)

    def subwords(self) -> Iterator[Run]:
        for unit in self._config.subwords.units:
            yield from self._subwords(["ngram", "rnn"], unit=unit)

    def main_subwords(self, fraction: float = 1.0) -> Iterator[Run]:
        """Every family on the first unit, which is the one that mixtures and final models use."""
        yield from self._subwords(["ngram", "rnn", *self._neural], unit=self.unit, fraction=fraction)

    def learning_curves(self) -> Iterator[Run]:
        for fraction in self._config.learning_curves.fractions:
            yield from self.main_subwords(fraction)

    def transfer(self) -> Iterator[Run]:
        stage = self._config.transfer
        for fraction in stage.fractions:
            yield from self._subwords(["ngram", *stage.families], unit=self.unit, fraction=fraction)
            for run in self._subwords(stage.families, unit=self.unit, fraction=fraction, pretrained=True):
                yield replace(run, grid=[run.grid[0] | {"rate_share": share} for share in stage.rates])
