"""Each use of Snakemake's insides, on a real workflow. If one fails after an upgrade, mend snakemake_insides.py."""

import json
import re
import subprocess
import sys

from studies import ROOT

SNAKEFILE = """
import json
from lrlm_core.study.running import snakemake_insides as insides

seen = {"options": insides.options(workflow)._asdict()}
if not seen["options"]["lists_jobs"]:
    insides.keep_to_progress(logger)

rule all:
    input: "made", "there"

rule make:
    output: "{name}"
    shell: "touch {output}"

onstart:
    seen["limited"] = bool(workflow.scheduler.job_rate_limiter)
    insides.keep_scheduling_linear(workflow)
    seen["still limited"] = bool(workflow.scheduler.job_rate_limiter)
    seen["outputs"] = insides.outputs_to_make(workflow)
    print(json.dumps(seen, default=str))
"""


def run(folder, *options):
    (folder / "Snakefile").write_text(SNAKEFILE)
    (folder / "there").touch()
    done = subprocess.run([sys.executable, "-m", "snakemake", *options], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def test_a_plain_run(tmp_path):
    seen, messages = run(tmp_path, "--cores", "3")
    assert seen == {
        "options": {"configfiles": [], "cores": 3, "dry_run": False, "uses_conda": False, "lists_jobs": False},
        "limited": True,
        "still limited": False,
        "outputs": ["made"],
    }
    assert not re.search("rule make|Select jobs|Execute 1 jobs|Finished job|steps|Job stats|Workflow ID", messages)


def test_a_run_with_options(tmp_path):
    (tmp_path / "c.yaml").write_text("a: 1")
    seen, messages = run(
        tmp_path, "-c1", "-p", "--forceall", "--max-jobs-per-timespan", "5/1s", "--configfile", "c.yaml"
    )
    assert seen["options"]["configfiles"] == [str(tmp_path / "c.yaml")] and seen["options"]["lists_jobs"]
    assert seen["still limited"] and sorted(seen["outputs"]) == ["made", "there"] and "rule make" in messages


def test_the_rules_reach_into_nothing_themselves():
    for file in [ROOT / "Snakefile", *ROOT.glob("rules/*.smk")]:
        assert (
            set(re.findall(r"\bworkflow\.(\w+)", file.read_text())) <= {"basedir"} and "logger." not in file.read_text()
        )
