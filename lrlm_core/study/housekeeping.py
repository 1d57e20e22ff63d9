"""Keeping a study's folder to one run at a time, and free of results that its config no longer asks for."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from lrlm_core.errors import LrlmError
from lrlm_core.study.plan import Plan
from lrlm_core.study.report.contents import TABLES


def lock(plan: Plan) -> BaseFileLock:
    """The system drops this lock when its holder dies, so a killed study needs no unlocking."""
    Path(plan.root).mkdir(parents=True, exist_ok=True)
    held = FileLock(Path(plan.root, ".lock"))
    try:
        held.acquire(timeout=0)
    except Timeout:
        raise LrlmError(f"the study {plan.config.name} is already running in this folder") from None
    return held


def sweep(plan: Plan, to_redo: Iterable[str]) -> None:
    """Remove what a killed job left, and results that are unwanted or about to be redone. work/ stays, as a cache.

    Only what a study itself writes is removed, never a file that its user put there.
    """
    root, stale = Path(plan.root), set(map(Path, to_redo))
    wanted = set(map(Path, [*plan.tables(), *plan.models()])) - stale
    tables = [root / "tables" / f"{name}.csv" for name in TABLES]
    models = [card.parent for card in root.glob("models/*/.snakemake_timestamp")]
    unwanted = [path for path in (*tables, *models) if path not in wanted and path.exists()]
    if unwanted or not plan.report() or not stale.isdisjoint([*tables, *map(Path, plan.report())]):
        unwanted += (root / "report" / name for name in ("index.html", "report.ipynb", "tables", "figures"))
    for path in [*unwanted, *root.rglob(".*.partial")]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
