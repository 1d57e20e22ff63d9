"""The files of a study, and what each is made from. The rules in rules/ ask this; it knows nothing of Snakemake."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from lrlm_core import families
from lrlm_core.study.config.schema import Config, Corpus, Source
from lrlm_core.study.jobs import sources
from lrlm_core.study.runs import Run, Runs
from lrlm_core.study.trials import model_name


class Table(NamedTuple):
    """One corpus' share of a table in tables/."""

    name: str
    stage: str  # The target that asks for it.
    analysis: str  # A module of study.analysis and its function, as in "rounds:timings".
    inputs: list[str]
    settings: dict[str, Any] = {}  # noqa: RUF012


def slug(name: str) -> str:
    """A corpus' name as it appears in paths."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
        return name
    return f"{re.sub('[^A-Za-z0-9]', '', name)[:20] or 'corpus'}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def modules_for(*names: str) -> list[str]:
    """The modules that a job loads by name when it trains or opens models of these families."""
    return sorted({families.TRAINABLE[name].partition(":")[0] for name in names})


class CorpusPlan:
    def __init__(self, config: Config, corpus: Corpus, root: str) -> None:
        self.config, self.corpus, self.slug = config, corpus, slug(corpus.name)
        self.work, self.models = f"{root}/work/{self.slug}", f"{root}/models/{self.slug}"
        self.downloads = {source.sha256: source.url for source in [*corpus.sources, *corpus.test] if source.sha256}
        self.stages = Runs(config)
        self.runs: dict[str, Run] = {}  # By path. Filled as the tables ask for them.
        is_target = corpus is config.transfer.target
        listed = [*self._corpus_tables(), *(self._transfer_tables() if is_target else self._study_tables())]
        if self.runs:
            listed.append(Table("timings", "tables", "rounds:timings", sorted(self.runs)))
        self.tables = {table.name: table for table in listed}

    def _paths(self, runs: Iterable[Run]) -> list[str]:
        named = {f"{self.work}/scores/{run.family}/{run.setting}/round{run.round}.scores": run for run in runs}
        self.runs |= named
        return list(named)

    def _main_runs(self, *stages: str) -> list[Run]:
        methods = {"ngram": self.stages.ngram, "rnn": self.stages.rnn, "subwords": self.stages.main_subwords}
        return [run for stage in stages if getattr(self.config, stage).enabled for run in methods[stage]()]

    def _corpus_tables(self) -> Iterator[Table]:
        yield Table("corpora", "corpora", "corpora:corpora", [f"{self.work}/strip.corpus", f"{self.work}/split"])
        yield Table("cleaning", "corpora", "corpora:cleaning", [f"{self.work}/split"])

    def _transfer_tables(self) -> Iterator[Table]:
        yield Table("transfer", "transfer", "rounds:rounds", self._paths(self.stages.transfer()))

    def _study_tables(self) -> Iterator[Table]:
        config = self.config
        for stage in ("ngram", "rnn", "depth", "recipes", "smoothing", "punctuation", "data_size", "subwords"):
            section = getattr(config, stage)
            if section.enabled and self.corpus.name in (getattr(section, "corpora", None) or [self.corpus.name]):
                yield Table(stage, stage, "rounds:rounds", self._paths(getattr(self.stages, stage)()))
        words = self._paths(self._main_runs("ngram", "rnn"))
        if words:
            yield Table("cross_validation", "tables", "rounds:rounds", words)
        if config.interpolation.enabled and config.ngram.enabled and config.rnn.enabled:
            yield Table(
                "interpolation",
                "interpolation",
                "interpolation:interpolation",
                words,
                {"step": config.interpolation.step},
            )
            yield Table("mixtures", "interpolation", "interpolation:mixtures", words)
        if config.subwords.enabled:
            stage = "neural" if config.neural.enabled else "subwords"
            yield Table("families", stage, "interpolation:mixtures", self._paths(self._main_runs("subwords")))
        if config.learning_curves.enabled:
            yield Table(
                "learning_curves",
                "learning_curves",
                "interpolation:mixtures",
                self._paths(self.stages.learning_curves()),
            )
        if self.final_models:
            yield from self._final_tables()

    def _final_tables(self) -> Iterator[Table]:
        config, corpus = self.config, self.corpus
        inputs = [f"{self.work}/strip.corpus", f"{self.work}/selection.json", *self.final_runs()]
        settings = {"resamples": config.final.resamples, "seed": config.seed}
        generate = corpus.sources[0].generate
        untouched = len(corpus.sources) == 1 and not (corpus.test or corpus.delete) and config.prepare.case == "lower"
        floor = {"generate": generate.model_dump() if generate and untouched else None}
        yield Table("final", "final", "final:final", inputs, settings | floor)
        yield Table("differences", "final", "final:differences", inputs, settings)
        if config.keyboard.enabled:
            units = [run.unit for run in self.final_models.values()] if config.interpolation.enabled else []
            mixtures = [model_name("mixture", unit) for unit in dict.fromkeys(units) if units.count(unit) > 1]
            models = sorted([*self.final_models, *mixtures], key=lambda name: name.startswith("subword"))
            typing = config.keyboard.model_dump(exclude={"enabled"}) | {"models": models}
            yield Table("keyboard", "keyboard", "keyboard:keyboard", [inputs[0], self.models], typing)

    @cached_property
    def final_models(self) -> dict[str, Run]:
        """The largest candidate of each model that the final evaluation retrains."""
        wanted = self.config.final.enabled and self.corpus is not self.config.transfer.target
        return {model_name(run.family, run.unit): run for run in self._main_runs("ngram", "rnn", "subwords") if wanted}

    def candidates(self) -> list[str]:
        return self._paths(self._main_runs("ngram", "rnn", "subwords"))

    def steps(self, table: Table) -> Iterator[str]:
        """Every file in this corpus' folder that a table follows from."""
        yield from (f"{self.work}/{name}" for name in ("prepared", "split", f"tables/{table.name}.json"))
        inputs = table.inputs
        if table.stage in ("final", "keyboard"):
            inputs = [*inputs, *self.tables["final"].inputs, f"{self.work}/tables/final.json", *self.candidates()]
        for path in inputs:
            yield path
            if run := self.runs.get(path):
                yield f"{self.work}/{run.variant}.corpus"
                yield from [f"{self.work}/pretrained/{run.family}.lm"] * run.pretrained

    def final_runs(self, most: int | None = None) -> list[str]:
        seeds = range(1, (most or self.config.final.seeds) + 1)
        return [
            f"{self.work}/final/{name}/run{number}"
            for name, run in self.final_models.items()
            for number in (seeds if run.family != "ngram" else [1])
        ]

    @cached_property
    def description(self) -> dict[str, Any]:
        """All that preparing depends on, the files' contents included."""

        def described(source: Source) -> dict[str, Any]:
            digest = sources.content_digest(source.path) if source.path else None
            return source.model_dump(exclude={"bytes"}) | {"digest": digest}

        listed = {"sources": list(map(described, self.corpus.sources)), "test": list(map(described, self.corpus.test))}
        return self.corpus.model_dump(include={"encoding", "split_sentences", "delete"}) | listed

    def split_settings(self) -> dict[str, Any]:
        config = self.config
        return config.split.model_dump(include={"folds", "evaluation_share"}) | {
            "name": self.corpus.name,
            "by": self.corpus.split_by or config.split.by,
            "keep_repeats": config.prepare.repeats == "keep",
            "max_words": config.prepare.max_words,
            "seed": config.seed,
        }

    def run_settings(self, run: Run) -> dict[str, Any]:
        unknown_words = self.config.unknown_words.model_dump() if run.unit == "word" else {}
        return {key: getattr(run, key) for key in ("family", "grid", "unit", "round", "fraction")} | {
            "unknown_words": unknown_words
        }


class Plan:
    def __init__(self, config: Config) -> None:
        self.config, self.root = config, f"results/{config.name}"
        self.corpora = {slug(corpus.name): CorpusPlan(config, corpus, self.root) for corpus in config.all_corpora}
        self.downloads = {sha256: url for corpus in self.corpora.values() for sha256, url in corpus.downloads.items()}

    def _tables_of(self, stage: str | None) -> list[tuple[CorpusPlan, Table]]:
        every = ((corpus, table) for corpus in self.corpora.values() for table in corpus.tables.values())
        return [(corpus, table) for corpus, table in every if stage in (None, table.stage)]

    def tables(self, stage: str | None = None) -> list[str]:
        return list(dict.fromkeys(f"{self.root}/tables/{table.name}.csv" for _, table in self._tables_of(stage)))

    def steps(self, stage: str | None = None) -> list[str]:
        """The files behind a stage's tables, which every target asks for by name.

        A job that fails loses its old output, and Snakemake would take what was made from that as still current.
        """
        wanted = self._tables_of(stage)
        if any(table.name == "transfer" for _, table in wanted):
            origins = (self.corpora[slug(name)] for name in self.config.transfer.sources)
            wanted += ((corpus, corpus.tables["corpora"]) for corpus in origins)
        return list(dict.fromkeys(path for corpus, table in wanted for path in corpus.steps(table)))

    def models(self) -> list[str]:
        return [corpus.models for corpus in self.corpora.values() if corpus.final_models]

    def having(self, table: str) -> list[CorpusPlan]:
        return [corpus for corpus in self.corpora.values() if table in corpus.tables]

    def report(self) -> list[str]:
        return [f"{self.root}/report/index.html"] if self.config.report.enabled else []
