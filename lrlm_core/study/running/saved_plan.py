"""A study's plan as a file, so that each job runs as it was planned, whatever has since become of the config.

The first line is a JSON header. Each further line is a job's output, a tab, and the job as JSON. Paths in it start
from the results folder. Every job and every node reads this, so it imports nothing heavy.
"""

import json
import mmap
import os
import re
import sys
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from lrlm_core._support import files
from lrlm_core.errors import LrlmError
from lrlm_core.study.running import paths

VARIABLE = "LRLM_PLAN"  # Names the file to the copies of Snakemake that run on nodes.
_INPUT = "$input"
_GONE = "the run that planned this job has ended; start the study again"


class Rule(NamedTuple):
    """What Snakemake needs to know of a kind of job."""

    rule: str
    output: str
    local: bool

    @property
    def log(self) -> str:
        return paths.log_of(self.output)

    @property
    def wildcards(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.output)


class Job(NamedTuple):
    output: str
    function: str  # As `module:name`.
    arguments: str  # As `encode` gives them.
    inputs: list[str]
    all_code: bool  # Whether it runs lrlm in a further process, whose imports cannot be seen.
    threads: int
    gpus: int
    mem_mb: int
    runtime: int  # In minutes.
    group: str | None  # The bundle in which a short job goes to a cluster.
    priority: float = 0  # Of the jobs that are ready, the highest starts first.

    @property
    def signature(self) -> str:
        """Of what the job is asked to do. Its resources play no part."""
        return xxhash.xxh3_64_hexdigest(f"{self.function}{self.arguments}".encode())


def encode(arguments: dict[str, Any]) -> tuple[str, list[str]]:
    """Arguments as JSON, and the inputs among them: each `Path`, however deep, is another job's output."""
    inputs: dict[str, None] = {}

    def mark(value: object) -> dict[str, str]:
        if not isinstance(value, Path):
            raise TypeError(f"a job's arguments must be JSON or paths, and {value!r} is neither")
        inputs[str(value)] = None
        return {_INPUT: str(value)}

    return json.dumps(arguments, default=mark), list(inputs)


def decode(arguments: str, root: Path) -> dict[str, Any]:
    return json.loads(arguments, object_hook=lambda value: root / value[_INPUT] if _INPUT in value else value)


class SavedPlan:
    def __init__(self, file: Path) -> None:
        self.file = file
        try:
            with file.open("rb") as stream:
                self._data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        except FileNotFoundError:
            raise LrlmError(_GONE) from None
        header = json.loads(self._data.readline())
        self.root = Path(header["root"])
        self.started: str = header["started"]  # Names the folder for any files that this run sets aside.
        self.code: dict[str, Any] = header["code"]
        self.versions: dict[str, str] = header["versions"]
        self.kinds = [Rule(*rule) for rule in header["kinds"]]
        self.targets: list[str] = header["targets"]
        self.python: str = header["python"]
        self.conda: str = header["conda"]

    @classmethod
    def write(cls, file: Path, header: dict[str, Any], jobs: Iterable[Job]) -> SavedPlan:
        file.parent.mkdir(parents=True, exist_ok=True)
        lines = [json.dumps(header), *(f"{job.output}\t{json.dumps(job)}" for job in jobs)]
        files.write_text(file, "\n".join([*lines, ""]))
        return cls(file)

    def job(self, output: str) -> Job:
        """One job, without the time that it takes to read them all."""
        tab = self._data.find(b"\t", self._data.find(f"\n{output}\t".encode(), 0))
        return Job(*json.loads(self._data[tab : self._data.find(b"\n", tab)]))

    @cached_property
    def jobs(self) -> dict[str, Job]:
        lines = (line.partition(b"\t") for line in self._data[:].splitlines()[1:])
        return {output.decode(): Job(*json.loads(job)) for output, _, job in lines}

    def require_running(self) -> None:
        """A job that outlives its run must not deliver into a folder that another run may have taken over."""
        if not self.file.exists():
            raise LrlmError(_GONE)


def inherited() -> SavedPlan:
    """The plan of the run that started this process."""
    try:
        return SavedPlan(Path(os.environ[VARIABLE]))
    except LrlmError as problem:
        sys.exit(f"lrlm: error: {problem}")
