"""Every job of a study, and what each is made from. The stages fill it in; it knows nothing of Snakemake."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from lrlm_core import families
from lrlm_core._support.imports import address_of
from lrlm_core.study.config.schema import Config, Corpus, Source
from lrlm_core.study.csv_files import Row
from lrlm_core.study.jobs import kinds, record
from lrlm_core.study.jobs.sources import PlannedSource, UserFile
from lrlm_core.study.running import environment, paths, saved_plan, user_files
from lrlm_core.study.running.costs import Costs
from lrlm_core.study.running.kind import Kind, Needs
from lrlm_core.study.running.saved_plan import Job
from lrlm_core.study.runs import Run


class Plan:
    """Paths here start from the results folder, `root`."""

    def __init__(self, config: Config) -> None:
        self.config, self.root = config, paths.RESULTS / config.name
        self.jobs: dict[str, Job] = {}  # By output, each after its inputs.
        self.kind_of: dict[str, Kind[Any]] = {}
        self.seconds: dict[str, float] = {}  # That each job is expected to take.
        self.families: set[str] = set()
        self.table_parts: dict[str, dict[str, Path]] = {}  # For each table, each corpus' rows.
        self.corpora = {corpus.name: CorpusPlan(self, corpus) for corpus in config.all_corpora}
        self.targets: dict[str, list[str]] = {}  # The outputs that each stands for.
        for name, stage in config.stages.items():
            mine = [corpus for corpus in self.corpora.values() if stage.enabled and stage.applies_to(corpus)]
            self.targets[name] = list(dict.fromkeys(str(path) for corpus in mine for path in stage.plan(corpus)))
        self._tables = [
            self.add(kinds.TABLE, {"table": name}, Needs(), parts=parts) for name, parts in self.table_parts.items()
        ]

    def add[**Arguments](
        self,
        kind: Kind[Arguments],
        place: Mapping[str, object],
        needs: Needs,
        /,
        *_: Arguments.args,
        **arguments: Arguments.kwargs,
    ) -> Path:
        """Plan a job, unless it is planned already, and give its output. `place` fills in the output's wildcards.

        The arguments are those of the kind's function. Each `Path` among them is an input: another job's output.
        """
        output = kind.output.format(**place)
        if output not in self.jobs:
            gpus, group = int(needs.gpu and self._has_gpus), kind.bundle if needs.is_short else None
            resources = needs.threads, gpus, needs.mem_mb, needs.runtime, group
            encoded, inputs = saved_plan.encode(arguments)
            self.jobs[output] = Job(output, address_of(kind.function), encoded, inputs, kind.all_code, *resources)
            self.kind_of[output], self.seconds[output] = kind, needs.cost.seconds
        return Path(output)

    @property
    def training(self) -> dict[str, float]:
        """The seconds of the jobs that train."""
        return {output: seconds for output, seconds in self.seconds.items() if self.kind_of[output].trains}

    def with_priorities(self) -> list[Job]:
        """The jobs, ranked by their kind's priority and then by the longest chain of work that each begins.

        A long job that started last would keep the study waiting while the other cores stood idle.
        """
        chain = dict(self.seconds)
        for job in reversed(self.jobs.values()):
            for path in job.inputs:
                chain[path] = max(chain[path], self.seconds[path] + chain[job.output])
        above_all = max(chain.values()) + 1
        return [
            job._replace(priority=self.kind_of[output].priority + chain[output] / above_all)
            for output, job in self.jobs.items()
        ]

    @cached_property
    def _has_gpus(self) -> bool:
        return environment.cluster_has_gpus() if self.config.gpus is None else self.config.gpus

    @property
    def optional_libraries(self) -> dict[str, str]:
        """Those that the planned families need, each with its extra."""
        needed = (families.declared(name).libraries for name in sorted(self.families))
        return {library: extra for libraries in needed for library, extra in libraries.items()}

    def add_record_and_report(self, workflow: Path, versions: Mapping[str, str], source_digest: str) -> None:
        """The jobs that follow from the whole study, and the targets that span its stages."""
        config, targets = self.config, self.targets
        described = [corpus.description for corpus in self.corpora.values()]
        settings = config.model_dump(exclude={"mirror", "gpus"})
        made_with = dict(versions) | {"lrlm source digest": source_digest}
        made = self.add(kinds.RECORD, {}, Needs(), config=settings, corpora=described, versions=made_with)
        stages = {
            name: address_of(type(stage)) for name, stage in config.stages.items() if targets[name] or name == "report"
        }
        statistics = self.add(kinds.STATISTICS, {}, Needs(), record=made, tables=self._tables, stages=stages)
        template = workflow / "reports" / "report.ipynb"
        targets["tables"] = [*map(str, self._tables), str(statistics)]
        frame = template.read_text(encoding="utf-8")
        page = self.add(kinds.REPORT, {}, Needs(), frame=frame, record=made, statistics=statistics, stages=stages)
        # The stage `models` shares its name with the folder of final models, and the target stands for both.
        targets["models"] += [output for output in self.jobs if output.startswith(f"{paths.MODELS}/")]
        targets["all"] = list(dict.fromkeys(output for outputs in targets.values() for output in outputs))
        targets["all"] += [str(page)] if config.stages["report"].enabled else []
        targets["report"] = [str(page)]
        folder = str(paths.SUMMARIES / config.name)
        summary = self.add(
            kinds.SUMMARY,
            {},
            Needs(),
            folder=folder,
            record=made,
            statistics=statistics,
            stages=stages,
            workflow=str(workflow),
        )
        targets["summary"] = [str(summary)]


class CorpusPlan:
    """What a stage is given to plan its work on one corpus."""

    def __init__(self, study: Plan, settings: Corpus) -> None:
        self.study, self.config, self.settings = study, study.config, settings
        self.name, self.place = settings.name, {"corpus": paths.slug(settings.name)}
        self.sources, self.valid, self.test = (
            list(map(self._planned, listed)) for listed in (settings.sources, settings.valid, settings.test)
        )
        self.costs = Costs(self.config, settings, [*self.sources, *self.valid, *self.test])
        self.trained: dict[Path, Run] = {}  # Every run so far, by the file of its scores.
        self.timed: list[Path] = []  # Further jobs, whose JSON has rows for the table of `timings`.
        self.has_one_round = bool(self.valid) or self.config.split.holdout
        self._variants: dict[str, Path] = {}

    def _planned(self, source: Source) -> PlannedSource:
        download, study = None, self.study
        if source.url and source.sha256:
            place = {"sha256": source.sha256}
            download = study.add(
                kinds.FETCH, place, Needs(), url=source.url, sha256=source.sha256, mirror=self.config.mirror
            )
        return PlannedSource(
            files=user_files.corpus_files(source.path, study.root) if source.path else [],
            download=download,
            name=urlsplit(source.url or "").path,
            member=source.member,
            generate=source.generate.model_dump() if source.generate else None,
        )

    def user_file(self, path: str) -> UserFile:
        """A file of the user's, such as a word list, tied to its present contents."""
        return user_files.one_file(path, self.study.root)

    @property
    def description(self) -> record.CorpusRecord:
        settings = self.settings
        pairs = zip(
            [*settings.sources, *settings.valid, *settings.test], [*self.sources, *self.valid, *self.test], strict=True
        )
        sources = [(source.model_dump(), planned["files"]) for source, planned in pairs]
        return record.CorpusRecord(
            name=self.name,
            licence=settings.licence,
            credit=settings.credit,
            fixed_split=self.has_one_round,
            sources=sources,
        )

    def rounds(self, most: int | None = None) -> range:
        """The rounds of cross-validation, from 1. A fixed split has one."""
        split = self.config.split
        return range(1, (1 if self.has_one_round else min(split.rounds or split.folds, most or split.folds)) + 1)

    @property
    def reading(self) -> dict[str, Any]:
        """The options of `Reader`, but for the alphabet, which is a file."""
        return self.settings.model_dump(include={"encoding", "column", "language", "letters"})

    @cached_property
    def prepared(self) -> Path:
        settings = self.settings
        preparation = {"case": self.config.prepare.case, "split_sentences": settings.split_sentences}
        return self.study.add(
            kinds.PREPARE,
            self.place,
            Needs(self.costs.preparing),
            sources=self.sources,
            valid=self.valid,
            test=self.test,
            reading=self.reading,
            alphabet=self.user_file(settings.alphabet) if settings.alphabet else None,
            delete=settings.delete,
            preparing=preparation if settings.prepare else None,
            spoken=list(map(self.user_file, settings.speech.references if settings.speech else ())),
        )

    @cached_property
    def split(self) -> Path:
        config = self.config
        return self.study.add(
            kinds.SPLIT,
            self.place,
            Needs(self.costs.preparing),
            prepared=self.prepared,
            name=self.name,
            by=self.settings.split_by or config.split.by,
            folds=config.split.folds,
            evaluation_share=config.split.evaluation_share,
            keep_repeats=config.prepare.repeats == "keep",
            max_words=config.prepare.max_words,
            seed=config.seed,
            holdout=config.split.holdout,
        )

    def text(self, variant: str = "strip") -> Path:
        """The split corpus: `strip` is the main variant, and `keep` has its punctuation."""
        if variant not in self._variants:
            place, needs = self.place | {"variant": variant}, Needs(self.costs.preparing)
            self._variants[variant] = self.study.add(
                kinds.VARIANT, place, needs, prepared=self.prepared, split=self.split, punctuation=variant
            )
        return self._variants[variant]

    def needs_of(self, run: Run, words: float | None = None) -> Needs:
        """To train a run on this corpus, or on another number of words."""
        self.study.families.add(run.family)
        gpu = any(map(families.declared(run.family).uses_gpu, run.settings))
        return Needs(self.costs.training(run, words), run.grid[0].get("threads", 1), gpu)

    def keeps_model(self, run: Run) -> bool:
        """With a fixed split, the final evaluation needs the very model that the round trains."""
        return self.has_one_round and len(run.grid) == 1 and run.fraction == 1 and run.variant == "strip"

    def train(self, runs: Iterable[Run]) -> list[Path]:
        """Plan each run in each of its rounds, and give the files of their scores. Stages share equal runs."""
        outputs = []
        for run in runs:
            needs, recipe = self.needs_of(run), run.recipe(self.config)
            place = self.place | {"family": run.family, "setting": run.folder(self.config)}
            for number in self.rounds(run.rounds):
                output = self.study.add(
                    kinds.TRAIN,
                    place | {"round": number},
                    needs,
                    corpus=self.text(run.variant),
                    recipe=recipe,
                    grid=run.grid,
                    round=number,
                    fraction=run.fraction,
                    start_from=run.start_from,
                    keep_model=self.keeps_model(run),
                )
                self.trained[output] = run
                outputs.append(output)
        return outputs

    def rows[**Arguments](
        self,
        table: str,
        analysis: Callable[Arguments, list[Row]],
        needs: Needs | None = None,
        /,
        *_: Arguments.args,
        **arguments: Arguments.kwargs,
    ) -> Path:
        """Plan a call of `analysis`, which gives this corpus' rows of a table, and give the JSON file of those rows."""
        part = self.study.add(
            kinds.ANALYSE,
            self.place | {"table": table},
            needs or Needs(self.costs.analysing),
            analysis=address_of(analysis),
            arguments=arguments,
        )
        self.study.table_parts.setdefault(table, {})[self.name] = part
        return part

    def table[**Arguments](
        self, name: str, analysis: Callable[Arguments, list[Row]], /, *_: Arguments.args, **arguments: Arguments.kwargs
    ) -> Path:
        """Like `rows`, but give `tables/NAME.csv`, which joins the corpora's rows."""
        self.rows(name, analysis, None, *_, **arguments)
        return table_path(name)


def table_path(name: str) -> Path:
    return Path(kinds.TABLE.output.format(table=name))
