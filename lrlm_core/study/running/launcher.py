"""`lrlm study`: Snakemake, on the workflow that came with this copy of lrlm."""

import os
import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NoReturn

from lrlm_core.study.config import parsing as config

_BUNDLE = Path(__file__).parents[1] / "bundle"  # In a wheel. A checkout has the workflow at its top.
WORKFLOW = _BUNDLE if _BUNDLE.is_dir() else Path(__file__).resolve().parents[3]
_CHOOSE_CORES = "-c", "--cores", "-j", "--jobs", "--profile", "-e", "--executor"


def _resolved(options: Sequence[str]) -> list[str]:
    """Let `--profile slurm` and `--configfile studies/open.yaml` mean lrlm's own, where this folder has none."""
    resolved = []
    for option, value in zip(["", *options], options, strict=False):
        folder = {"--profile": WORKFLOW / "profiles", "--configfile": WORKFLOW, "--configfiles": WORKFLOW}.get(option)
        shipped = folder is not None and not Path(value).exists() and (folder / value).exists()
        resolved.append(str(folder / value) if folder and shipped else value)
    return resolved


def launch(options: Sequence[str]) -> NoReturn:
    options = _resolved(options)
    for index, option in enumerate(options):
        if option in ("--configfile", "--configfiles"):  # Snakemake would meet a faulty file first, with a traceback.
            for file in takewhile(lambda value: not value.startswith("-"), options[index + 1 :]):
                config.check_file(file)
    if not any(option.startswith(_CHOOSE_CORES) for option in options):
        options = ["--cores=all", *options]
    os.environ.pop("OPENBLAS_NUM_THREADS", None)
    snakemake = [sys.executable, "-P", "-m", "snakemake"]
    os.execv(sys.executable, [*snakemake, "--snakefile", str(WORKFLOW / "Snakefile"), *options])
