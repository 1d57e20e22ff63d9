"""Telling the user how long a study will take, and how far it is."""

import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from lrlm_core._support.progress import duration
from lrlm_core.study.config.schema import Config
from lrlm_core.study.running.costs import DOWNLOAD_BYTES

_EVERY_SECONDS = 30
_TRUST = 0.2  # The first estimate counts for as much as this share of the study, once run.


def announce(seconds: Mapping[str, float], cores: int | None, config: Config) -> str:
    """`seconds` is the estimated cost of each training job to be run, by its output."""
    total = sum(seconds.values())
    spread = f", or {duration(total / cores)} on {cores} cores" if cores and cores > 1 else ""
    unsized = any(source.url and not source.bytes for corpus in config.all_corpora for source in corpus.sources)
    guess = f" (taking each download without `bytes` for {DOWNLOAD_BYTES / 1e6:g} MB)" if unsized else ""
    return f"lrlm: {len(seconds):,} training jobs to run, in about {duration(total)} of processor time{spread}{guess}"


def seconds_left(elapsed: float, done: float, expected: float) -> float:
    """By the pace so far and, since that misleads while the first long jobs run, by the first estimate."""
    return (1 - done) * (elapsed + _TRUST * expected) / (done + _TRUST)


def _standing(elapsed: float, done: float, expected: float) -> str:
    if not done:
        return f"lrlm: the first training jobs are still running after {duration(elapsed)}; their logs have each epoch"
    return f"lrlm: {done:.0%} of the training is done; about {duration(seconds_left(elapsed, done, expected))} left"


def watch(seconds: Mapping[str, float], cores: int | None, tell: Callable[[str], None]) -> None:
    """Report progress by cost, since jobs differ a thousandfold."""
    start, waiting, total = time.time(), dict(seconds), sum(seconds.values())
    before = {path: _written(path) for path in waiting}

    def loop() -> None:
        while waiting:
            time.sleep(_EVERY_SECONDS)
            for path in [path for path in waiting if _written(path) not in (None, before[path])]:
                del waiting[path]
            if waiting:
                tell(_standing(time.time() - start, 1 - sum(waiting.values()) / total, total / (cores or 1)))

    threading.Thread(target=loop, daemon=True).start()


def _written(path: str) -> int | None:
    try:
        return Path(path).stat().st_mtime_ns
    except FileNotFoundError:
        return None
