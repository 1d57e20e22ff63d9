"""One run of a study, as the workflow sees it: plan, find what is stale, lock, sweep, and report progress."""

import atexit
import os
import secrets
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lrlm_core import families
from lrlm_core._support.process import describe
from lrlm_core.errors import LrlmError
from lrlm_core.study.config import config_files, parsing
from lrlm_core.study.jobs import kinds
from lrlm_core.study.running import code, environment, forecast, lock, paths, sweeping
from lrlm_core.study.running.ledger import Ledger
from lrlm_core.study.running.plan import Plan
from lrlm_core.study.running.saved_plan import SavedPlan
from lrlm_core.study.running.snakemake_insides import Options


def _tell(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def _stopping_on_faults() -> Iterator[None]:
    """Snakemake would show a traceback."""
    try:
        yield
    except (LrlmError, OSError) as problem:
        sys.exit(f"lrlm: error: {describe(problem)}")


def stale_outputs(plan: Plan, modules: code.Code, versions: Mapping[str, str]) -> set[str]:
    """Those of the jobs whose receipt no longer holds, and of all that follow from them."""
    ledger, digests = Ledger(plan.root), {name: module["meaning"] for name, module in modules.items()}
    read = {path for job in plan.jobs.values() for path in job.inputs}
    stale: set[str] = set()
    for output, job in plan.jobs.items():  # A job is planned after its inputs.
        if (kind := plan.kind_of[output]).redone == "if missing":
            current = (plan.root / output).is_file()
        else:
            could_stand = kind.redone == "if stale" and stale.isdisjoint(job.inputs)
            current = could_stand and ledger.is_current(job, digests, versions, output in read)
        if not current:
            stale.add(output)
    return stale


class Session:
    def __init__(self, config: Mapping[str, Any], options: Options, workflow: Path) -> None:
        self._cores = options.cores
        with _stopping_on_faults():
            for file in options.configfiles:
                config_files.check(file)
            self.plan = plan = Plan(parsing.parse(config))
            modules, optional = code.snapshot(), plan.optional_libraries
            libraries, digest = [*code.LIBRARIES, *optional], code.package_digest(modules)
            if options.uses_conda:
                where = environment.conda(workflow, libraries, set(optional.values()), digest)
            else:
                for name in plan.families:
                    families.family(name)  # Fails if its libraries are missing.
                where = environment.present(workflow, libraries)
            plan.add_record_and_report(workflow, where.versions, digest)
            self.stale = stale_outputs(plan, modules, where.versions)
            self.saved = self._save(modules, where)
        if options.dry_run:
            _tell(forecast.announce(self._training(self.stale), self._cores, plan.config))

    def _save(self, modules: code.Code, where: environment.Environment) -> SavedPlan:
        plan = self.plan
        header = where._asdict() | {
            "root": str(plan.root),
            "started": time.strftime("%Y-%m-%d-%H%M%S"),
            "code": modules,
            "kinds": [(kind.rule, kind.output, kind.local) for kind in set(plan.kind_of.values())],
            "targets": [name for name in plan.targets if name != "all"],
        }
        file = paths.SCRATCH / "plans" / plan.config.name / secrets.token_hex(8)
        saved = SavedPlan.write(file, header, plan.with_priorities())
        atexit.register(file.unlink, missing_ok=True)
        planned_at = file.stat().st_mtime_ns
        self._dates = {output: self._date_before(planned_at, output) for output in plan.jobs}
        return saved

    def _date_before(self, planned_at: int, output: str) -> int:
        """An output's date, put back if a clock was ahead: Snakemake redoes only what is older than the plan."""
        try:
            if (date := (self.plan.root / output).stat().st_mtime_ns) >= planned_at:
                date = planned_at - 2 * 10**9
                os.utime(self.plan.root / output, ns=(date, date))
        except FileNotFoundError:
            return 0
        return date

    def is_newer(self, first: str, second: str) -> bool:
        return self._dates[first] > self._dates[second]

    def target(self, name: str) -> list[str]:
        """Every target includes the record, so that nothing is on show without it."""
        if not (outputs := self.plan.targets[name]) and name != "models":
            sys.exit(f"lrlm: error: the config turns off {name}, or a stage that it needs")
        return [str(self.plan.root / output) for output in (*outputs, kinds.RECORD.output)]

    def _training(self, outputs: set[str]) -> dict[str, float]:
        return {str(self.plan.root / name): seconds for name, seconds in self.plan.training.items() if name in outputs}

    def start(self, to_make: Sequence[str]) -> None:
        root = self.plan.root
        outputs = {os.path.relpath(file, root) for file in to_make}
        with _stopping_on_faults():
            self._lock = lock.acquire(root)
            for file in self.saved.file.parent.iterdir():  # Any jobs of a killed run must not deliver now.
                if file != self.saved.file:
                    file.unlink(missing_ok=True)
            sweeping.sweep(root, self.plan.jobs, self.stale | outputs, self.saved.started)
        if seconds := self._training(outputs):
            _tell(forecast.announce(seconds, self._cores, self.plan.config))
            forecast.watch(seconds, self._cores, _tell)

    def finish(self, succeeded: bool) -> None:
        root = self.plan.root
        if (aside := root / paths.SET_ASIDE / self.saved.started).exists():
            _tell(
                f"lrlm: files that were edited, or that this lrlm did not write, were in the way; they are in {aside}"
            )
        if succeeded:
            page = root / kinds.REPORT.output
            _tell(f"lrlm: done; see {page if page.exists() else f'{root}/'}")
        self._lock.release()
