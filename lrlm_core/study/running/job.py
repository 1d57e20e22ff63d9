"""The frame that every adapter script in workflow/scripts runs in."""

import json
import sys
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from lrlm_core._support.process import as_process
from lrlm_core.errors import LrlmError
from lrlm_core.study.running import code


class Job(NamedTuple):
    settings: dict[str, Any]
    output: Path
    inputs: list[Path]


def run(adapter: Callable[[Job], None]) -> NoReturn:
    """The arguments are the job's description as JSON, its output and its inputs."""

    def main(arguments: Sequence[str]) -> None:
        description = json.loads(arguments[0])
        if code.digest(Path(sys.argv[0]), tuple(description["modules"])) != description["code"]:
            raise LrlmError(
                "this job's copy of lrlm differs from the one that planned the study; if the code was edited during "
                "the run, start it again, and if the job has an environment of its own, install lrlm there again"
            )
        for module in description["modules"]:
            import_module(module)
        start = time.process_time()
        adapter(Job(description["settings"], Path(arguments[1]), list(map(Path, arguments[2:]))))
        print(f"processor seconds: {start:.3f} to start, {time.process_time() - start:.3f} to work")

    as_process(main)
