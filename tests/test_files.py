"""The toolkit never writes over what it reads, and meets odd streams and sizes with a message."""

import os
import resource
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

import lrlm_core
from lrlm_core import LrlmError
from lrlm_core._support import limits, parallel
from lrlm_core.evaluation.error_rates import word_errors

pytestmark = pytest.mark.usefixtures("files")


def shell(command, **options):
    command = f'lrlm() {{ "{sys.executable}" -m lrlm_core "$@"; }}; {command}'
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train ngram corpus -o corpus/a.txt", "which is an input"),
        ("train ngram 'corpus/*.txt' -o link", "which is an input"),
        ("train ngram - -o train.txt < train.txt", "the file on standard input"),
        ("prepare train.txt >> train.txt", "which is an input"),
        ("mix a.lm b.lm --weights 1 1 -o b.lm", "which is an input"),
        ("convert a.lm -o a.lm", "which is an input"),
        ("train ngram train.txt -o locked", "read-only"),
        ("train lstm train.txt --valid valid.txt -o m --checkpoint valid.txt", "which is an input"),
        ("train lstm train.txt --epochs 1 -o m --checkpoint ./m", "two outputs"),
        ("predict a.lm $'\\xff'", "not valid UTF-8"),
        ("predict a.lm --prefix $'\\xff'", "not valid UTF-8"),
        ("score a.lm <&-", "standard input is closed"),
        ("score a.lm test.txt >&-", "standard output is closed"),
    ],
)
def test_a_command_refuses_and_loses_nothing(command, message, files):
    Path("corpus").mkdir()
    for name in ("corpus/a.txt", "locked"):
        Path(name).write_text("ngiya ekhaya\n")
    Path("locked").chmod(0o444)
    Path("link").symlink_to("corpus/a.txt")
    for name in ("a.lm", "b.lm"):
        lrlm_core.train("ngram", ["a b"]).save(name)
    before = {file: file.read_bytes() for file in files.rglob("*") if file.is_file()}
    done = shell(f"lrlm {command}")
    assert done.returncode == 1 and message in done.stderr
    assert {file: file.read_bytes() for file in files.rglob("*") if file.is_file()} == before


def test_python_keeps_a_checkpoint_off_its_text_too():
    pytest.importorskip("torch")
    with pytest.raises(LrlmError, match="which is an input"):
        lrlm_core.train("lstm", "train.txt", epochs=1, checkpoint="train.txt")


def test_standard_output_as_an_output(files):
    Path("all.txt").write_text("first\n")
    shell("echo A | lrlm prepare - -o /dev/stdout >> all.txt; lrlm train ngram train.txt -o - > m.lm")
    assert Path("all.txt").read_text() == "first\na\n" and lrlm_core.load("m.lm").order == 5 and not Path("-").exists()


def test_a_short_write_is_an_error_even_unbuffered():
    done = shell("ulimit -f 4; lrlm prepare train.txt > out", env=os.environ | {"PYTHONUNBUFFERED": "1"})
    assert done.returncode == 1 and "File too large" in done.stderr


def test_a_linked_folder_is_read_once():
    for name in ("corpus/a.txt", "corpus/inner/b.txt", "elsewhere/c.txt"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(name[-5])
    for link, target in (("out", "../elsewhere"), ("again", "inner"), ("inner/loop", ".."), ("z.txt", "a.txt")):
        Path("corpus", link).symlink_to(target)
    assert lrlm_core.prepare("corpus") == ["a", "b", "c"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize("command", ["yes a | lrlm train ngram - -o m", "lrlm train ngram <(yes a) -o m"])
def test_an_endless_pipe_is_refused_before_memory_runs_out(command):
    done = shell(command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)))
    assert "would run out of memory: it needs at least 1.1 GB" in done.stderr


def test_training_that_cannot_fit_is_refused_before_it_starts(monkeypatch):
    monkeypatch.setattr(limits, "memory", lambda: 2.5e8)
    with pytest.raises(LrlmError, match="training on 6,000,000 tokens would run out of memory"):
        lrlm_core.train("ngram", ["a b"] * 2_000_000)


def test_long_utterances_and_prefixes():
    words = list(map(str, range(10_000)))
    assert word_errors([" ".join(words)], " ".join(["x", *words[:5000], *words[5002:]])) == [3]
    assert lrlm_core.predict(lrlm_core.train("ngram", ["ab"], unit="char"), prefix="a" * 10_000) == []


@pytest.mark.parametrize("unit", ["word", "char"])
def test_a_model_in_capitals_refuses_text_in_lower_case(unit, text):
    model = lrlm_core.train("ngram", [line.upper() for line in text.train], unit=unit)
    with pytest.raises(LrlmError, match="Put it in capitals"):
        lrlm_core.evaluate(model, text.test)


@pytest.mark.parametrize("failing", ["work", "use", None])
def test_results_are_used_in_order_until_one_fails(failing, monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 4)
    used = []

    def step(name, number):
        if (name, number) == (failing, 30):
            raise OSError("full")
        return number

    with pytest.raises(OSError, match="full") if failing else nullcontext():
        parallel.in_order(lambda number: step("work", number), range(99), lambda own: used.append(step("use", own)))
    assert used == list(range(len(used))) and (len(used) <= 30 if failing else len(used) == 99)
