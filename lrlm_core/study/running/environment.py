"""Where jobs run: in this interpreter or in a conda environment, and with or without a GPU."""

import re
import shutil
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import xxhash

from lrlm_core._support import files
from lrlm_core.errors import LrlmError
from lrlm_core.study.running import code, paths

# For Slurm, PBS and SGE: a command that describes the cluster, and what it prints of a GPU.
_GPU_QUERIES = {
    ("sinfo", "--noheader", "--format=%G"): r"\bgpu\b",
    ("pbsnodes", "-a"): r"resources_available\.ngpus = [1-9]",
    ("qconf", "-sc"): r"(?m)^gpu\s",
}


class Environment(NamedTuple):
    python: str
    conda: str  # The file that describes the environment, which Snakemake reads only under `--sdm conda`.
    versions: dict[str, str]


def present(workflow: Path, libraries: Collection[str]) -> Environment:
    return Environment(sys.executable, str(workflow / "envs" / "lrlm.yaml"), code.installed_versions(libraries))


def conda(workflow: Path, libraries: Collection[str], extras: Collection[str], source_digest: str) -> Environment:
    """Snakemake builds an environment for each text of its files, so these say all that goes into it."""
    if not (workflow / "pyproject.toml").exists():
        raise LrlmError("--sdm conda builds lrlm from its source, so run the study from a clone of the repository")
    described, script, constraints = (
        (workflow / "envs" / name).read_text() for name in ("lrlm.yaml", "lrlm.post-deploy.sh", "constraints.txt")
    )
    wanted = f"[{','.join(sorted(extras))}]" if extras else ""
    script = script.replace("${LRLM_EXTRAS:-}", wanted)
    script += f"# Source {source_digest}, constraints {xxhash.xxh3_64_hexdigest(constraints.encode())}\n"
    folder = (paths.SCRATCH / "envs" / xxhash.xxh3_64_hexdigest(f"{described}{script}".encode())).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    files.write_text(folder / "lrlm.yaml", described)
    files.write_text(folder / "lrlm.post-deploy.sh", script)
    pinned = dict(re.findall(r"(?m)^([\w.-]+)==([^\s+]+)", constraints))
    versions = {code.PYTHON: re.findall(r"python=(\d+\.\d+)", described)[0]}
    return Environment("python", str(folder / "lrlm.yaml"), versions | {name: pinned[name] for name in libraries})


def cluster_has_gpus() -> bool:
    for command, sign in _GPU_QUERIES.items():
        if shutil.which(command[0]) and re.search(sign, subprocess.run(command, capture_output=True, text=True).stdout):
            return True
    return False
