"""The cluster-generic profile, against a stand-in for PBS and SGE that runs each job as it is submitted."""

import os
import re

import pytest

from studies import BARE, Study, write_corpus

pytest.importorskip("snakemake_executor_plugin_cluster_generic")
STAND_INS = {
    "qsub": 'echo "$*" >> "$QUEUE/submitted"; bash "${@: -1}" >&2; echo $? > "$QUEUE/$$"; echo $$',
    "qstat": 'echo "    Exit_status = $(cat "$QUEUE/${@: -1}")"',
    "qacct": 'echo "failed 0"; echo "exit_status $(cat "$QUEUE/${@: -1}")"',
}


@pytest.mark.parametrize(
    ("scheduler", "asked"),
    [("pbs", r"select=1:ncpus=\d+:mem=\d+mb -l walltime=00:\d\d:00"), ("sge", r"h_rt=00:\d\d:00,mem_free=\d+M")],
)
def test_a_study_through_qsub_equals_a_local_one(scheduler, asked, tmp_path):
    for name, script in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
        (tmp_path / name).chmod(0o755)
    write_corpus(tmp_path / "a.txt", 1)
    config = BARE | {"corpora": [{"name": "a", "path": "a.txt"}], "final": False, "rnn": False}
    environment = os.environ | {
        "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        "QUEUE": str(tmp_path),
        "LRLM_SCHEDULER": scheduler,
    }
    local, remote = Study(tmp_path, config | {"name": "local"}), Study(tmp_path, config, env=environment)
    local.run("ngram")
    remote.run("ngram", "--profile", "cluster-generic", "--seconds-between-status-checks", "1", timeout=300)
    assert remote.repeatable_tables() == local.repeatable_tables() != {}
    submitted = (tmp_path / "submitted").read_text().splitlines()
    assert len(submitted) == 3 and all(re.search(asked, line) for line in submitted)  # Six jobs, in three bundles.
