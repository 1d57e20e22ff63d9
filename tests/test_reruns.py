"""What a change redoes, and what a fault leaves."""

import hashlib
import os
import resource
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from lrlm_core._support import provenance
from studies import BARE, Study, copy_of_lrlm, write_corpus

pytestmark = pytest.mark.xdist_group("reruns")
CORPORA = [{"name": name, "path": f"{name}.txt"} for name in "ab"]
REPORT = {"statistics/index.csv", "report/index.html"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A finished study, run on a copy of lrlm that tests may edit."""
    folder = tmp_path_factory.mktemp("reruns") / "live"
    environment = copy_of_lrlm(folder / "lrlm")
    write_corpus(folder / "a.txt", 1)
    write_corpus(folder / "b.txt", 2)
    study = Study(folder, BARE | {"corpora": CORPORA, "report": True}, env=environment)
    study.everything = study.pending()
    study.run()
    shutil.copytree(folder, folder.with_name("saved"))
    return study


@pytest.fixture
def study(finished):
    shutil.rmtree(finished.folder)
    shutil.copytree(finished.folder.with_name("saved"), finished.folder)
    study = Study(finished.folder, finished.config, env=finished.env)
    study.everything = finished.everything
    return study


def matching(outputs, *fragments):
    return {output for output in outputs if any(fragment in output for fragment in fragments)}


def append(file, text):
    file.write_text(file.read_text() + text)


def redone_by(study, corpus):
    return matching(study.everything, f"work/{corpus}/", f"models/{corpus}", ".csv", "record.json") | REPORT


def after_training(outputs):
    return matching(
        outputs,
        "selection",
        "/final",
        "models/",
        "differences",
        "timings",
        "cross_validation",
        "interpolation",
        "mixtures",
        "verdict",
        "gains",
        "use.json",
    )


def test_editing_a_corpus_redoes_its_jobs_and_the_report(study):
    append(study.folder / "a.txt", "Ngiya ekhaya.\n")
    assert study.pending() == redone_by(study, "a")


def test_so_does_swapping_in_an_older_file(study):
    write_corpus(study.folder / "b.txt", 3)
    os.utime(study.folder / "b.txt", (1, 1))
    assert study.pending() == redone_by(study, "b")


def test_touching_a_large_corpus_redoes_nothing(tmp_path):
    write_corpus(tmp_path / "a.txt", 1, words=400_000)
    study = Study(tmp_path, BARE | {"corpora": CORPORA[:1], "rnn": False, "final": False})
    study.run()
    (tmp_path / "a.txt").touch()
    assert (tmp_path / "a.txt").stat().st_size > 1e6 and study.pending() == set()


def test_adding_a_language(study):
    study.config["corpora"] = [*CORPORA, {"name": "c", "path": "a.txt"}]
    assert study.pending() == {
        output.replace("work/a/", "work/c/").replace("models/a", "models/c") for output in redone_by(study, "a")
    }


def test_adding_a_grid_value(study):
    study.config["rnn"] = {"hidden": [4, 6]}
    new = matching(pending := study.pending(), "hidden6")
    assert len(new) == len(matching(study.everything, "hidden4")) == 4
    assert (
        pending - new == after_training(study.everything) | matching(study.everything, "tables/rnn", "record") | REPORT
    )


def test_changing_a_model_setting(study):
    study.config["ngram"] = BARE["ngram"] | {"smoothing": "witten-bell"}
    new = matching(pending := study.pending(), "smoothingwitten-bell")
    assert len(new) == len(matching(study.everything, "scores/ngram")) == 4
    assert (
        pending - new
        == after_training(study.everything) | matching(study.everything, "tables/ngram", "record") | REPORT
    )


def test_editing_comments_and_docstrings_redoes_nothing(study):
    package = study.folder / "lrlm" / "lrlm_core"
    for name in ("families.py", "model.py", "rnn/_softmax.pyx", "rnn/trainer.py"):
        append(package / name, "\n# A comment.\n")
    (package / "model.py").write_text((package / "model.py").read_text().replace("A distribution over", "Of"))
    assert study.pending() == set()


def test_editing_code_redoes_the_jobs_that_loaded_it(study):
    append(study.folder / "lrlm" / "lrlm_core" / "study" / "stages" / "rnn.py", "EDITED = 1\n")
    assert study.pending() == {"record.json"} | REPORT
    append(study.folder / "lrlm" / "lrlm_core" / "ngram" / "counts.py", "EDITED = 1\n")
    assert (
        study.pending()
        == after_training(study.everything) | matching(study.everything, "/ngram", "doubling", "record") | REPORT
    )


def test_editing_a_kernel_stops_the_study_until_it_is_rebuilt_and_then_redoes_its_jobs(study):
    kernel = study.folder / "lrlm" / "lrlm_core" / "rnn" / "_softmax.pyx"
    built_from = provenance.kernel_digest(kernel)
    append(kernel, "EDITED = 1\n")
    assert "has changed since it was compiled" in study.run("--dry-run", fails=True)
    (compiled,) = kernel.parent.glob(f"_softmax.cpython-{sys.version_info[0]}{sys.version_info[1]}*.so")
    compiled.write_bytes(compiled.read_bytes().replace(built_from.encode(), provenance.kernel_digest(kernel).encode()))
    assert study.pending() == after_training(study.everything) | matching(study.everything, "/rnn", "record") | REPORT


def test_editing_the_notebook(study):
    append(study.folder / "lrlm" / "reports" / "report.ipynb", "\n")
    assert study.pending() == {"report/index.html"}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("open(BASE / 'lrlm_core/text/raw.py', 'a').write('EDITED = 1')", "differs from the one that planned"),
        ('plan.file.write_text(plan.file.read_text().replace(\'"numpy": "\', \'"numpy": "9\'))', "planned with 9"),
    ],
)
def test_a_job_refuses_code_and_libraries_that_are_not_those_that_were_planned(edit, message, study):
    append(study.folder / "lrlm" / "rules" / "jobs.smk", f"\nplan.jobs\n{edit}\n")
    write_corpus(study.folder / "a.txt", 7)
    assert message in study.run("corpora", fails=True)


def test_results_hold_no_trace_of_what_was_removed(study):
    (study.results / "tables" / "mine.csv").write_text("a user's own file")
    study.config |= {"corpora": CORPORA[:1], "rnn": False}
    study.run()
    shown = [file for folder in ("tables", "models", "report") for file in (study.results / folder).rglob("*")]
    assert not [file for file in shown if file.stem == "b" or "rnn" in file.name or "mixture" in file.name]
    assert {
        (row["corpus"], row["model"]) for name in ("final", "cross_validation", "timings") for row in study.table(name)
    } == {("a", "ngram"), ("a", "best")}
    assert "RNN size" not in (study.results / "report" / "index.html").read_text()
    assert (study.results / "tables" / "mine.csv").exists()


def test_a_second_study_leaves_the_first_alone_and_one_core_gives_the_same_figures(study):
    first, again = (
        study.repeatable_tables(),
        Study(study.folder, study.config | {"name": "again"}, env=study.env),
    )
    again.run(cores=1)
    assert again.repeatable_tables() == first == study.repeatable_tables()
    assert study.pending() == set()


def test_a_stage_can_be_asked_for_alone_unless_it_is_off(study):
    alone = Study(study.folder, study.config | {"name": "alone"}, env=study.env)
    alone.run("ngram")
    assert list(alone.repeatable_tables()) == ["ngram.csv"] and not list(alone.results.glob("work/*/scores/rnn"))
    assert "turns off depth" in alone.run("depth", fails=True)


def test_redoing_one_stage_removes_the_other_results_that_it_outdates(study):
    write_corpus(study.folder / "a.txt", 5)
    study.run("ngram")
    assert list(study.repeatable_tables()) == ["ngram.csv"] and not list((study.results / "report").iterdir())
    assert study.record["sources"][0]["sha256"] == hashlib.sha256((study.folder / "a.txt").read_bytes()).hexdigest()
    assert [folder.name for folder in (study.results / "models").iterdir()] == ["b"]


def test_a_changed_setting_takes_its_table_off_show_whatever_the_target(study):
    study.config["rnn"] = {"hidden": [5]}
    study.run("ngram")
    assert "rnn.csv" not in study.repeatable_tables() and study.record["config"]["rnn"]["hidden"] == [5]
    assert "corpora.csv" in study.repeatable_tables() and not list(study.results.glob("models/*"))


def test_a_study_that_is_running_is_not_run_twice(study):
    with FileLock(study.results / ".lock"):
        assert "already running" in study.run("--forceall", fails=True)
        assert "training jobs to run, in about" in study.run("--dry-run")
    assert study.pending() == set()


def test_a_failing_corpus_is_named_leaves_no_stale_report_and_does_not_stop_the_others(study):
    (study.folder / "a.txt").write_bytes(b"caf\xe9\n")
    write_corpus(study.folder / "b.txt", 4)
    assert "a.txt, line 1" in study.run("--keep-going", fails=True)
    assert not (study.results / "report" / "index.html").exists() and not study.repeatable_tables()
    assert [folder.name for folder in (study.results / "models").iterdir()] == ["b"]


@pytest.mark.parametrize("target", ["all", "ngram", "models"])
def test_a_corpus_that_failed_fails_again_and_the_old_results_stay_away(target, study):
    (study.folder / "a.txt").write_bytes(b"caf\xe9\n")
    study.run("corpora", fails=True)
    assert "a.txt, line 1" in study.run(target, fails=True)
    assert not study.repeatable_tables() and not (study.results / "models" / "a").exists()


def test_a_training_job_that_lost_its_output_is_redone_with_what_follows(study):
    (lost,) = matching(study.everything, "a/scores/rnn").intersection(matching(study.everything, "round1"))
    (study.results / lost).unlink()
    assert {lost, "tables/rnn.csv", "models/a/README.md"} <= study.pending()


def test_a_full_disk_gives_a_clear_error_and_no_half_written_output(tmp_path):
    write_corpus(tmp_path / "a.txt", 1, words=100_000)
    study = Study(tmp_path, BARE | {"corpora": CORPORA[:1]})
    output = study.run(fails=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)))
    assert "cannot write results/t/work/a/prepared" in output
    assert not [file for file in (study.results / "work").rglob("*") if file.is_file()]


def test_lrlm_study_needs_no_options_but_the_config(tmp_path):
    write_corpus(tmp_path / "a.txt", 1)
    study = Study(tmp_path, BARE | {"corpora": CORPORA[:1], "rnn": False, "final": False})
    output = subprocess.run(study.arguments(), cwd=tmp_path, check=True, capture_output=True, text=True).stderr
    assert study.table("ngram") and "lrlm: done" in output and "rule train:" not in output
    assert "rule train:" in study.run("--forceall", "-p")


def test_a_config_is_validated_before_any_job(tmp_path):
    assert "there is no file at a.txt" in Study(tmp_path, BARE | {"corpora": CORPORA}).run(fails=True)
    assert "did you mean seed" in Study(tmp_path, BARE | {"corpora": CORPORA, "sede": 1}).run(fails=True)
    assert not (tmp_path / "results").exists()
