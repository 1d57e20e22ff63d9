"""`lrlm study`: Snakemake, on the workflow that came with this copy of lrlm."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryFile

from lrlm_core._support import limits
from lrlm_core.errors import LrlmError
from lrlm_core.study.config import config_files
from lrlm_core.study.running import paths
from lrlm_core.study.running.kind import MEMORY_MARGIN
from lrlm_core.study.stages import STAGES

_BUNDLE = Path(__file__).parents[1] / "bundle"  # In a wheel. A checkout has the workflow at its top.
WORKFLOW = _BUNDLE if _BUNDLE.is_dir() else Path(__file__).resolve().parents[3]
_CONFIG_FILES = "--configfile", "--configfiles"
_WHOLE_TARGETS = "all", "tables", "summary"
_CHOOSE_EXECUTOR = "--profile", "-e", "--executor"
_CHOOSE_CORES = "-c", "--cores", "-j", "--jobs", *_CHOOSE_EXECUTOR


def _resolved(options: Sequence[str]) -> list[str]:
    """Let `--profile slurm` and `--configfile studies/open.yaml` mean lrlm's own, where this folder has none."""
    resolved = []
    for option, value in zip(["", *options], options, strict=False):
        folder = {"--profile": WORKFLOW / "profiles", "--configfile": WORKFLOW, "--configfiles": WORKFLOW}.get(option)
        shipped = folder is not None and not Path(value).exists() and (folder / value).exists()
        resolved.append(str(folder / value) if folder and shipped else value)
    return resolved


def _with_targets_first(options: Sequence[str]) -> list[str]:
    """Snakemake takes all that follows --configfile for files, and all that follows --config for settings."""
    targets: list[str] = []
    rest: list[str] = []
    flag = ""
    for previous, option in zip(["", *options], options, strict=False):
        flag = option if option.startswith("-") else flag
        is_target = option in (*STAGES, *_WHOLE_TARGETS) and previous != flag and not Path(option).is_file()
        (targets if is_target and flag in (*_CONFIG_FILES, "--config", "-C") else rest).append(option)
    return [*targets, *rest]


def _values(options: Sequence[str], *flags: str) -> Iterator[str]:
    for index, option in enumerate(options):
        if option in flags:
            yield from takewhile(lambda value: not value.startswith("-"), options[index + 1 :])


def _slurm_lacks_accounting() -> bool:
    """The executor would then wait for ever for `sacct` to report a job."""
    if not shutil.which("scontrol"):
        return False
    return "accounting_storage/slurmdbd" not in subprocess.getoutput("scontrol show config")


def command(options: Sequence[str]) -> list[str]:
    parted = (
        option.split("=", 1) if option.startswith(("--configfile", "--profile=")) else [option] for option in options
    )
    options = _resolved(_with_targets_first([part for parts in parted for part in parts]))
    for file in _values(options, *_CONFIG_FILES):  # Snakemake would meet a faulty file first, with a traceback.
        config_files.check(file)
    folder = Path(next(_values(options, "--directory", "-d"), "."))
    try:
        (folder / paths.SCRATCH).mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder / paths.SCRATCH).close()
    except OSError as error:
        raise LrlmError(
            f"cannot write in {folder.resolve()} ({error.strerror}); run the study from a folder where you can"
        ) from None
    if not any(option.startswith(_CHOOSE_CORES) for option in options):
        options = ["--cores=all", *options]
    if not (os.environ.get("SNAKEMAKE_PROFILE") or any(option.startswith(_CHOOSE_EXECUTOR) for option in options)):
        options = [f"--resources=mem_mb={round(MEMORY_MARGIN * limits.memory() / 1e6)}", *options]
    on_slurm = any("slurm" in Path(value).name for value in _values(options, "--profile", "--executor", "-e"))
    if on_slurm and not any(option.startswith("--slurm-status-command") for option in options):
        options = ["--slurm-status-command=squeue", *options] if _slurm_lacks_accounting() else options
    os.environ.pop("OPENBLAS_NUM_THREADS", None)
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile"), *options]
