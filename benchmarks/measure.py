"""Timing whole processes, and the rows that a benchmark reports."""

import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lrlm_core.study.analysis.results import Results, rows_of

PYTHON = shlex.quote(sys.executable)
LRLM = shlex.quote(str(Path(sys.executable).with_name("lrlm")))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    lines: list[tuple[float, str]]  # The output, with the time at which each line came.

    def timed(self, pattern: str) -> list[tuple[float, float]]:
        """Each number that `pattern` captures in the output, with its time."""
        return [(at, float(match[1])) for at, line in self.lines if (match := re.search(pattern, line))]

    def number(self, pattern: str) -> float:
        return self.timed(pattern)[-1][1]


@dataclass(frozen=True)
class Bench:
    data: Path  # Holds NAME.train.txt, NAME.valid.txt and NAME.test.txt.
    scratch: Path
    docs: Path

    def split(self, corpus: str) -> tuple[str, str, str]:
        train, valid, test = (
            shlex.quote(str(self.data / f"{corpus}.{part}.txt")) for part in ("train", "valid", "test")
        )
        return train, valid, test

    def run(self, command: str, cores: int = 2) -> Cost:
        """Run in the scratch folder, on the last `cores` cores. Files called out.* are removed first."""
        for stale in self.scratch.glob("out.*"):
            stale.unlink()
        allowed = sorted(os.sched_getaffinity(0))[-cores:]
        done = subprocess.run(
            [sys.executable, "-S", str(Path(__file__).with_name("spawn.py")), command],
            cwd=self.scratch,
            capture_output=True,
            text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stdout[-1000:]}{done.stderr}")
        return Cost(*json.loads(done.stdout))

    def median(self, *commands: str, cores: int = 2, repeats: int = 5) -> list[Cost]:
        """Each command's run of median time, taking turns so that all meet the same conditions."""
        os.sync()  # Or the files of earlier work would be going to the disk meanwhile.
        rounds = [[self.run(command, cores) for command in commands] for _ in range(repeats)]
        return [sorted(runs)[repeats // 2] for runs in zip(*rounds, strict=True)]

    def evaluate(self, model: str, text: str, cores: int = 2) -> dict[str, Any]:
        return json.loads(self.run(f"{LRLM} eval {model} {text} --json", cores).lines[-1][1])

    def study(self, config: dict[str, Any]) -> Cost:
        file = f"{config['name']}.json"
        (self.scratch / file).write_text(json.dumps(config, default=str))
        return self.run(f"{LRLM} study --configfile {file}")

    def rows(self, study: str, table: str) -> list[dict[str, Any]]:
        return rows_of(Results(self.scratch / "results" / study).read(f"tables/{table}.csv"))


class Row(NamedTuple):
    measure: str
    ours: str
    theirs: str
    result: str
    target: str = ""
    met: bool | None = None

    def markdown(self) -> str:
        verdict = {True: "met", False: "**missed**", None: ""}[self.met]
        return "| " + " | ".join([*self[:-1], verdict]) + " |"


def faster(measure: str, ours: float, theirs: float, target: float | None, notes: tuple[str, str] = ("", "")) -> Row:
    times = (f"{float(f'{seconds:.3g}'):,g} s{note}" for seconds, note in zip((ours, theirs), notes, strict=True))
    row = Row(measure, next(times), next(times), f"{theirs / ours:.1f}×")
    return row._replace(target=f"{target:g}×", met=theirs / ours >= target) if target else row


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"
