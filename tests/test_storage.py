import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core.evaluation import scores

ROOT = Path(__file__).parents[1]
STORED = ROOT / "tests" / "stored"


@pytest.mark.parametrize("file", sorted(STORED.glob("*/*.lm")), ids=lambda file: f"{file.parent.name}/{file.name}")
def test_what_earlier_releases_stored_still_opens_and_scores_the_same(file):
    """Never rewrite these files. A new format version gets a folder of its own."""
    if file.stem in ("ffnn", "lstm", "transformer", "across"):
        pytest.importorskip("torch")
    saved = scores.load(file.with_name("saved.scores"))[0][file.stem]
    now = lrlm_core.score(file, ["Ngiya ekhaya.", "Uya kude!"])
    assert now.log_probs == pytest.approx(saved.log_probs, abs=1e-4)
    assert (now.signature, now.text, now.flags.tolist()) == (saved.signature, saved.text, saved.flags.tolist())


def test_any_changed_byte_and_any_cut_is_noticed(tmp_path):
    lrlm_core.train("ngram", ["a b"], order=2).save(tmp_path / "whole")
    whole = (tmp_path / "whole").read_bytes()
    for at in range(len(whole)):
        for data in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            (tmp_path / f"{at}-{len(data)}").write_bytes(data)
            with pytest.raises(LrlmError):
                lrlm_core.load(tmp_path / f"{at}-{len(data)}")


@pytest.mark.parametrize("name", ["model.lm", "model.arpa", "model.arpa.gz"])
def test_a_failed_save_leaves_the_old_model_and_nothing_else(name, lrlm, files):
    lrlm_core.train("ngram", ["a b"]).save(name)
    before = {file: file.read_bytes() for file in files.iterdir()}
    done = lrlm(
        "train",
        "ngram",
        "train.txt",
        "-o",
        name,
        fails=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert f"cannot write {name}" in done.stderr
    assert {file: file.read_bytes() for file in files.iterdir()} == before


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_running_out_of_memory_is_a_clear_error(lrlm, files):
    arguments = ["train", "rnn", "train.txt", "--valid", "valid.txt", "-o", "m.lm", "--hidden", "8192"]
    done = lrlm(*arguments, fails=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)))
    assert "out of memory" in done.stderr and not list(files.glob("*m.lm*"))


def fuzz(folder, rounds, **options):
    done = subprocess.run(
        [sys.executable, "-W", "ignore", ROOT / "tests" / "fuzzing.py", folder, str(rounds)],
        capture_output=True,
        text=True,
        **options,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    outcomes = json.loads(done.stdout)
    assert outcomes["refused"] > outcomes["loaded"] / 2 > 0


def test_damaged_files_get_an_error_never_a_crash_or_a_huge_allocation(tmp_path):
    limit = (2 << 30, 2 << 30)
    fuzz(tmp_path, 400, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, limit))


@pytest.mark.on_demand
def test_damaged_files_on_a_bounds_checked_build(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "lrlm_core", source / "lrlm_core", ignore=shutil.ignore_patterns("*.so"))
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "setup.py", "build_ext", "--inplace"]
    subprocess.run(build, cwd=source, env=os.environ | {"LRLM_BOUNDS_CHECK": "1"}, check=True, capture_output=True)
    libraries = (subprocess.getoutput(f"cc -print-file-name={name}") for name in ("libasan.so", "libstdc++.so"))
    checked = os.environ | {
        "PYTHONPATH": str(source),
        "LD_PRELOAD": " ".join(libraries),
        "ASAN_OPTIONS": "detect_leaks=0",
        "PYTHONMALLOC": "malloc",
    }
    fuzz(tmp_path, 3000, env=checked)
    kernels = [ROOT / "tests" / f"test_{name}.py" for name in ("text", "ngram", "rnn")]
    where = "import lrlm_core; print(lrlm_core.__file__)"
    assert subprocess.check_output([sys.executable, "-c", where], cwd=tmp_path, env=checked, text=True).startswith(
        str(source)
    )
    subprocess.run(
        [sys.executable, "-m", "pytest", "-x", "-k", "not run_time", *kernels],
        cwd=tmp_path,
        env=checked | {"LRLM_DATA": ""},
        check=True,
    )
