"""A results folder loses nothing of its user's, and shows nothing stale."""

import errno
import fcntl
import json
import os
import shutil
import socket
import subprocess
import sys
from importlib import metadata

import pytest

from lrlm_core import LrlmError
from lrlm_core.study.running import lock
from studies import BARE, Study, write_corpus

pytestmark = pytest.mark.xdist_group("folder")
CORPORA = [{"name": name, "path": f"{name}.txt"} for name in "ab"]
SMALL = BARE | {"corpora": CORPORA[:1], "rnn": False, "final": False}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    write_corpus(folder / "a.txt", 1)
    write_corpus(folder / "b.txt", 2)
    study = Study(folder, BARE | {"corpora": CORPORA[:1], "rnn": False, "report": True})
    study.run()
    return study


@pytest.fixture
def study(finished, tmp_path):
    """A copy as `cp -r *` makes it: with new dates, and without .snakemake/."""
    ignore = shutil.ignore_patterns(".*")
    shutil.copytree(finished.folder, tmp_path / "copy", ignore=ignore, copy_function=shutil.copy)
    return Study(tmp_path / "copy", finished.config)


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_copy_redoes_what_changed_and_only_that(study):
    assert study.pending() == set()
    study.config["corpora"] = CORPORA
    assert {output.split("/")[1] for output in study.pending() if output.startswith("work/")} == {"b"}
    study.config |= {"corpora": CORPORA[:1], "seed": 2}
    assert "work/a/split" in (pending := study.pending()) and "work/a/prepared" not in pending
    before = study.table("ngram")
    for file in study.results.rglob("*"):  # As from a machine whose clock is ahead.
        os.utime(file, (2**32, 2**32))
    study.run("ngram")
    assert study.table("ngram") != before and study.record["config"]["seed"] == 2


def test_the_users_files_stay_and_edited_ones_are_set_aside(study):
    results = study.results
    shutil.copytree(results / "models" / "a", results / "models" / "a-copy")
    own = ["models/a/pruned.lm", "report/figures/mine.pdf", "tables/mine.csv", "report/notes.txt", "work/a/notes.txt"]
    edited = ["report/report.ipynb", "models/a/words.txt", "report/figures/ngram_order.pdf"]
    for name in (*own, *edited):
        (results / name).write_text(f"my {name}")
    assert study.pending() == set()
    (results / "tables" / "rnn.csv").write_text("my tables/rnn.csv")  # Where the next run will write.
    (results / "models" / "a" / "rnn.lm").write_text("my models/a/rnn.lm")
    copy = contents(results / "models" / "a-copy")
    study.config |= {"rnn": BARE["rnn"]}
    assert "they are in results/t/set-aside/" in study.run()
    assert all((results / name).read_text() == f"my {name}" for name in own)
    assert contents(results / "models" / "a-copy") == copy
    (aside,) = (results / "set-aside").iterdir()
    assert contents(aside) == {name: f"my {name}".encode() for name in (*edited, "tables/rnn.csv", "models/a/rnn.lm")}
    assert study.table("rnn")
    study.config |= {"corpora": CORPORA[1:]}
    study.run("corpora")
    assert list(contents(results / "models" / "a")) == ["pruned.lm"] and contents(results / "models" / "a-copy") == copy


def test_forcing_a_rerun_loses_no_edit(study):
    (study.results / "report" / "index.html").write_text("mine")
    study.run("--forcerun", "notebook")
    assert list(contents(study.results / "set-aside").values()) == [b"mine"] and "Findings" in study.page


def test_an_edited_table_never_reaches_the_report(study):
    (study.results / "tables" / "ngram.csv").write_text("corpus,perplexity\na,1\n")
    assert study.pending() == {"tables/ngram.csv", "statistics/index.csv", "report/index.html"}


def test_results_from_before_the_ledger_are_set_aside_and_the_users_files_stay(study):
    shutil.rmtree(study.results / "ledger")
    shutil.rmtree(study.results / "statistics")
    for name in ("verdict", "gains", "doubling"):  # An older lrlm wrote none of these.
        for file in study.results.glob(f"[rt]*/**/{name}.*"):
            file.unlink()
    shutil.copytree(study.results / "models" / "a", study.results / "models" / "a-copy")
    (study.results / "models" / "a" / "best.lm").write_text("mine")
    (study.results / "tables" / "rnn.csv").write_text("of a stage that is now off")
    before = contents(study.results)
    study.run("ngram")
    (aside,) = (study.results / "set-aside").iterdir()
    after = contents(study.results) | contents(aside)
    assert all(after[name] == data for name, data in before.items() if not name.startswith(("work", "logs")))
    assert [file.name for file in (study.results / "tables").iterdir()] == ["ngram.csv"]
    assert (study.results / "models" / "a" / "best.lm").read_text() == "mine" and not contents(study.results / "report")
    assert (study.results / "models" / "a-copy" / "ngram.lm").exists()


def test_each_figure_is_tied_to_the_libraries_that_made_it(study, tmp_path):
    def upgraded(library):
        (folder := tmp_path / library / f"{library}-99.0.dist-info").mkdir(parents=True)
        (folder / "METADATA").write_text(f"Name: {library}\nVersion: 99.0\n")
        return Study(study.folder, study.config, env=os.environ | {"PYTHONPATH": str(folder.parent)}).pending()

    assert study.record["versions"]["numpy"] == metadata.version("numpy")
    assert {"work/a/prepared", "tables/ngram.csv", "models/a/README.md"} <= upgraded("numpy")
    assert upgraded("matplotlib") == {"record.json", "statistics/index.csv", "report/index.html"}


def test_the_notebook_shows_each_figures_table_and_can_be_changed_and_run_again(study):
    file = study.results / "report" / "report.ipynb"
    notebook = json.loads(file.read_bytes())
    (cell,) = (cell for cell in notebook["cells"] if 'report.figure("ngram_order"' in "".join(cell["source"]))
    assert 'report.read("statistics/ngram.csv"' in cell["source"] and "image/png" in json.dumps(cell["outputs"])
    cell["source"] = cell["source"].replace("Perplexity by n-gram order", "My own caption").replace(', log="y"', "")
    file.write_text(json.dumps(notebook))
    figure = (study.results / "report" / "figures" / "ngram_order.pdf").read_bytes()
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    subprocess.run([sys.executable, "-m", "jupyter", "execute", file], check=True, env=os.environ | {"PATH": path})
    assert (
        "My own caption" in study.page
        and (study.results / "report" / "figures" / "ngram_order.pdf").read_bytes() != figure
    )
    assert study.pending() == set()


def test_a_corpus_inside_the_results_is_refused_and_kept(tmp_path):
    (tmp_path / "results" / "t" / "tables").mkdir(parents=True)
    write_corpus(corpus := tmp_path / "results" / "t" / "tables" / "corpora.csv", 1)
    study = Study(tmp_path, SMALL | {"corpora": [{"name": "a", "path": "results/t/tables/corpora.csv"}]})
    assert "where the study writes" in study.run(fails=True) and corpus.stat().st_size > 1000


def test_the_present_folder_can_be_the_corpus(tmp_path, lrlm):
    write_corpus(tmp_path / "a.txt", 1)
    lrlm("init", ".", cwd=tmp_path)
    assert 'path: "."' in (tmp_path / "study.yaml").read_text()
    study = Study(tmp_path, SMALL | {"corpora": [{"name": "a", "path": "."}]})
    lrlm("study", "--configfile", study.arguments()[-1], "summary", cwd=tmp_path)
    assert study.pending() == set() and study.record["sources"][0]["source"] == "."
    assert "The study" in (tmp_path / "docs" / "studies" / "t" / "README.md").read_text()


def test_a_folder_that_cannot_be_written_is_named(tmp_path, lrlm):
    (tmp_path / ".snakemake").touch()  # Permissions would not stop root.
    assert "run the study from a folder where you can" in lrlm("study", cwd=tmp_path, fails=True).stderr


@pytest.mark.parametrize("smoothing", ["fitted-kneser-ney", "jelinek-mercer"])
def test_smoothing_that_needs_validation_text_reaches_the_final_model(smoothing, tmp_path):
    write_corpus(tmp_path / "a.txt", 1)
    study = Study(tmp_path, SMALL | {"ngram": {"orders": 2, "smoothing": smoothing}, "final": True})
    study.run("final")
    assert [row["smoothing"] for row in study.table("final")] == [smoothing]


@pytest.mark.parametrize("fault", [errno.ENOSYS, errno.ENOLCK])
def test_without_file_locks_a_killed_run_is_taken_over_or_its_marker_is_named(fault, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(fault, "no locks")

    monkeypatch.setattr(fcntl, "flock", refuse)
    held = lock.acquire(tmp_path)
    marker = (tmp_path / ".running").read_text()
    with pytest.raises(LrlmError, match=r"remove .*\.running"):
        lock.acquire(tmp_path)
    held.release()
    (ended := subprocess.Popen(["true"])).wait()
    assert socket.gethostname() in marker
    (tmp_path / ".running").write_text(marker.replace(str(os.getpid()), str(ended.pid), 1))
    assert lock.acquire(tmp_path).is_locked
