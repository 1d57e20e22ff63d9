"""Slow tests that need more than `make test` installs: make test-on-demand."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
import yaml

from studies import ROOT, Study, write_corpus

pytestmark = pytest.mark.on_demand
SAMPLE = yaml.safe_load((ROOT / "config.yaml").read_text())


@pytest.fixture(scope="module")
def local_tables(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("local"), SAMPLE)
    study.run("tables")
    return study.repeatable_tables()


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """What is committed, as a user would get it."""
    folder = tmp_path_factory.mktemp("clone") / "lrlm"
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    return folder


def test_twenty_kills_lose_nothing(local_tables, tmp_path):
    study, chance = Study(tmp_path, SAMPLE), random.Random(1)
    start = time.perf_counter()
    study.run("--dry-run")
    planning = time.perf_counter() - start  # Kills fall both before and after the first job, on a machine of any speed.
    for _ in range(20):
        with (tmp_path / "output").open("w") as output:
            run = subprocess.Popen(
                study.arguments("--cores", 2), cwd=tmp_path, stdout=output, stderr=output, start_new_session=True
            )
            time.sleep(planning * chance.uniform(0.5, 2))
            assert run.poll() is None, (tmp_path / "output").read_text()[-3000:]
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
            run.wait()
    assert list(study.results.rglob("*.scores"))
    study.run()
    assert study.repeatable_tables() == local_tables
    assert (study.results / "report" / "index.html").exists() and not list(study.results.rglob("*.partial"))


@pytest.mark.skipif(not shutil.which("sbatch"), reason="Slurm is not on PATH")
def test_the_sample_study_on_slurm_equals_the_local_one(local_tables, clone, tmp_path):
    """From an installed package, inside a clone that is not built."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run(["git", "clone", "--quiet", clone, tmp_path / "lrlm"], check=True)
    install = [tmp_path / "venv" / "bin" / "pip", "install", "--quiet", "-c", "envs/constraints.txt", ".[cluster]"]
    subprocess.run(install, cwd=tmp_path / "lrlm", check=True)
    study = Study(tmp_path / "lrlm", SAMPLE, [tmp_path / "venv" / "bin" / "lrlm", "study"])
    polling = "--slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2"
    output = study.run("--profile", "slurm", *polling.split())
    assert "has been submitted with SLURM jobid" in output
    assert study.repeatable_tables() == local_tables and (study.results / "report" / "index.html").exists()


@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not on PATH")
def test_the_sample_study_runs_under_conda(clone, tmp_path):
    study = Study(tmp_path, SAMPLE, [sys.executable, "-m", "snakemake", "--snakefile", str(clone / "Snakefile")])
    study.run("--sdm", "conda")
    assert '"Python": "3.15' in (study.results / "record.json").read_text()
    assert study.table("final") and (study.results / "report" / "index.html").exists()


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_install_runs_studies_anywhere(kind, clone, tmp_path):
    folder = tmp_path / "my work"
    subprocess.run([sys.executable, "-m", "venv", folder / "the venv"], check=True)
    tools, clean = (
        folder / "the venv" / "bin",
        {name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
    )
    if kind == "git":
        package = f"git+{clone.as_uri()}"
    else:
        wheel = [
            tools / "python",
            "-m",
            "pip",
            "wheel",
            "--quiet",
            "--no-deps",
            "--wheel-dir",
            tmp_path / "dist",
            clone,
        ]
        sdist = [sys.executable, "-m", "build", "--sdist", "--no-isolation", "--outdir", tmp_path / "dist", clone]
        subprocess.run(wheel if kind == "wheel" else sdist, check=True, capture_output=True)
        (package,) = (tmp_path / "dist").iterdir()
    subprocess.run(
        [tools / "python", "-m", "pip", "install", "--quiet", "--no-compile", package], check=True, env=clean
    )
    (folder / "articles").mkdir()
    write_corpus(folder / "articles" / "one.txt", 1)
    subprocess.run([tools / "lrlm", "init", "articles", "-o", "mine.yaml"], cwd=folder, check=True, env=clean)
    config = yaml.safe_load((folder / "mine.yaml").read_text()) | {"choose": {"minutes": 0.5}}
    mine = Study(folder, config, [tools / "lrlm", "study"], clean)
    mine.run()
    assert (mine.results / "report" / "index.html").exists()
    subprocess.run([tools / "lrlm", "study", "--quiet"], cwd=folder, check=True, env=clean)
    assert "This text is artificial" in (folder / "results" / "sample" / "report" / "index.html").read_text()
