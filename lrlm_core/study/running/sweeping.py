"""Keeping a study's folder to one run at a time, and free of results that its config no longer asks for."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from lrlm_core.errors import LrlmError
from lrlm_core.study.report.contents import TABLES
from lrlm_core.study.running.plan import Plan


def lock(plan: Plan) -> BaseFileLock:
    """The system drops this lock when its holder dies, so a killed study needs no unlocking."""
    Path(plan.root).mkdir(parents=True, exist_ok=True)
    held = FileLock(Path(plan.root, ".lock"))
    try:
        held.acquire(timeout=0)
    except Timeout:
        raise LrlmError(f"the study {plan.config.name} is already running in this folder") from None
    return held


def _outdated(plan: Plan, to_redo: set[str]) -> Iterator[str]:
    """The results that follow from files about to be redone, whether or not this run was asked for them."""
    yield from to_redo
    for corpus in plan.corpora.values():
        text_changes = not to_redo.isdisjoint(f"{corpus.work}/{name}" for name in ("prepared", "split", "strip.corpus"))
        choice_changes = bool(corpus.final_models) and not to_redo.isdisjoint(corpus.candidates())
        for table in corpus.tables.values():
            is_final = table.stage in ("final", "keyboard")
            if text_changes or (choice_changes and is_final) or not to_redo.isdisjoint(table.inputs):
                yield from (f"{plan.root}/tables/{table.name}.csv", *[corpus.models] * (table.stage == "final"))


def sweep(plan: Plan, to_redo: Iterable[str]) -> None:
    """Remove what a killed job left, and results that are unwanted or out of date. work/ stays, as a cache.

    Only what a study itself writes is removed, never a file that its user put beside it.
    """
    root, outdated = Path(plan.root), set(map(Path, _outdated(plan, set(to_redo))))
    wanted = set(map(Path, [*plan.tables(), *plan.models(), *plan.report()])) - outdated
    tables = [root / "tables" / f"{name}.csv" for name in TABLES]
    models = [stamp.parent for stamp in root.glob("models/*/.snakemake_timestamp")]
    unwanted = [path for path in (*tables, *models) if path not in wanted and path.exists()]
    if set(unwanted) & set(tables) or not plan.report():
        unwanted += (root / "report" / name for name in ("report.ipynb", "tables", "figures"))
    if root / "report" / "report.ipynb" in unwanted or root / "report" / "index.html" not in wanted:
        unwanted.append(root / "report" / "index.html")
    for path in [*unwanted, *root.rglob(".*.partial")]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
