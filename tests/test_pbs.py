"""The cluster-generic profile, against a stand-in for a scheduler that runs each job at once and then forgets it."""

import os
import re
import shutil
import subprocess

import pytest

from studies import BARE, ROOT, Study, write_corpus

pytest.importorskip("snakemake_executor_plugin_cluster_generic")
CONFIG = BARE | {"corpora": [{"name": "a", "path": "a.txt"}], "final": False, "rnn": False}
REMOTE = "ngram", "--profile", "cluster-generic", "--seconds-between-status-checks", "1", "--retries", "0"


def scheduler(folder, name="pbs", before="", after=""):
    """`before` and `after` are shell commands that run around each job."""
    stand_ins = {
        "qsub": f'echo "$*" >> "$QUEUE/submitted"\n{before}\nbash "${{@: -1}}" >&2\n{after}\necho $$',
        "qstat": 'echo "qstat: Unknown Job Id" >&2; exit 153',
    }
    for command, script in stand_ins.items():
        (folder / command).write_text(f"#!/usr/bin/env bash\n{script}\n")
        (folder / command).chmod(0o755)
    write_corpus(folder / "a.txt", 1)
    return os.environ | {
        "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
        "QUEUE": str(folder),
        "LRLM_SCHEDULER": name,
    }


@pytest.mark.parametrize(
    ("name", "asked"),
    [("pbs", r"select=1:ncpus=\d+:mem=\d+mb -l walltime=00:\d\d:00"), ("sge", r"h_rt=00:\d\d:00,mem_free=\d+M")],
)
def test_a_study_through_qsub_runs_as_planned_even_from_an_unbuilt_clone(name, asked, tmp_path):
    """The config is edited while each job queues, and is put back after it."""
    edit = "cp study.yaml saved; sed -i.bak 's/folds: 4/folds: 5/' study.yaml"
    environment = scheduler(tmp_path, name, edit, "mv saved study.yaml")
    local, remote = Study(tmp_path, CONFIG | {"name": "local"}), Study(tmp_path, CONFIG, env=environment)
    local.run("ngram")
    shutil.copytree(ROOT / "lrlm_core", tmp_path / "lrlm_core", ignore=shutil.ignore_patterns("*.so", "running"))
    remote.command.insert(1, "-P")
    remote.run(*REMOTE, timeout=300)
    assert remote.repeatable_tables() == local.repeatable_tables() != {}
    submitted = (tmp_path / "submitted").read_text().splitlines()
    assert len(submitted) == 3 and all(re.search(asked, line) for line in submitted)  # Six jobs, in three bundles.


def test_a_corpus_that_is_edited_while_its_job_queues_fails_the_job(tmp_path):
    study = Study(
        tmp_path, CONFIG, env=scheduler(tmp_path, "pbs", "cp a.txt saved; echo more >> a.txt", "mv saved a.txt")
    )
    assert "a.txt changed after the study began" in study.run(*REMOTE, fails=True, timeout=300)
    assert "work/a/prepared" in study.pending()


def test_a_job_that_vanishes_without_a_record_fails_with_the_cause(tmp_path):
    (tmp_path / ".snakemake" / "qsub_logs").mkdir(parents=True)
    command, environment = ["bash", ROOT / "profiles" / "cluster-generic" / "qstat.sh", "7"], scheduler(tmp_path)
    checks = [subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True) for _ in range(6)]
    assert [check.stdout.strip() for check in checks] == ["running"] * 5 + ["failed"]
    assert "job 7 left the queue without finishing" in checks[-1].stderr
    (tmp_path / "qstat").write_text("#!/bin/sh\necho 'job_state = Q'\n")
    assert subprocess.check_output(command, cwd=tmp_path, env=environment, text=True) == "running\n"
