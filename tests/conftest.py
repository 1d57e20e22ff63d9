import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import lrlm_core
from lrlm_core.text.artificial import Language

if "PYTEST_XDIST_WORKER" in os.environ:  # Workers share the cores, and PyTorch's threads would spin waiting for them.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


class Text(NamedTuple):
    train: list[str]
    valid: list[str]
    test: list[str]


@pytest.fixture(scope="session")
def text():
    lines = lrlm_core.prepare(Language("agglutinating", 12_000, 3).text().splitlines())
    return Text(lines[200:], lines[100:200], lines[:100])


@pytest.fixture
def files(text, tmp_path, monkeypatch):
    """A working folder with train.txt, valid.txt and test.txt."""
    for name, lines in text._asdict().items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines) + "\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def data():
    """Real corpora, fixed splits and other tools' results on them, which are not part of the repository."""
    if not os.environ.get("LRLM_DATA"):
        pytest.skip("LRLM_DATA is not set")
    return Path(os.environ["LRLM_DATA"])


@pytest.fixture(scope="session")
def lrlm():
    def run(*arguments, stdin=None, fails=False, **options):
        command = [sys.executable, "-m", "lrlm_core", *map(str, arguments)]
        done = subprocess.run(command, input=stdin or "", capture_output=True, encoding="utf-8", **options)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
