"""The order in which jobs start, and how many run at once."""

import re
import sys

import pytest

from lrlm_core.study.config import parsing
from lrlm_core.study.running import launcher
from lrlm_core.study.running.plan import Plan
from studies import Study

RNNS = {
    "name": "t",
    "preset": "own",
    "corpora": [{"name": "a", "generate": {"language": "isolating", "words": 2000}}],
    "models": [{"family": "rnn", "hidden": [4, 40, 12], "epochs": 1}],
    "split": {"rounds": 1},
}
WITH_LITTLE_MEMORY = """
import runpy
from lrlm_core._support import limits

limits.memory = lambda: 1e7
runpy.run_module("lrlm_core", run_name="__main__")
"""


def large_plan(**changes):
    corpora = [{"name": "a", "generate": {"language": "isolating", "words": 10**6}}]
    return Plan(parsing.parse(RNNS | {"corpora": corpora} | changes))


def test_preparing_goes_first_and_a_short_job_goes_before_the_long_one_that_waits_for_it():
    plan = large_plan(models=[{"family": "rnn", "hidden": 300}])
    order = [job.output for job in sorted(plan.with_priorities(), key=lambda job: -job.priority)]
    ends = "strip.corpus", "round1.scores", "selection.json", "run1.scores", "corpora.json"
    places = [next(place for place, output in enumerate(order) if output.endswith(end)) for end in ends]
    assert places == sorted(places)


@pytest.mark.parametrize(("holdout", "trained"), [(True, 3), (False, 4)])
def test_the_forecast_leaves_out_a_model_that_is_only_copied(holdout, trained):
    plan = large_plan(models=[{"family": "rnn", "hidden": 300}], split={"rounds": 1, "holdout": holdout})
    assert sum(plan.training.values()) / max(plan.training.values()) == pytest.approx(trained, abs=0.1)


def test_the_longest_jobs_start_first_and_only_as_many_run_as_fit_in_memory(tmp_path):
    config = RNNS | {"final": False, "report": False}
    Study(tmp_path, config, [sys.executable, "-c", WITH_LITTLE_MEMORY, "study"]).run(cores=3)
    (log,) = (file.read_text() for file in tmp_path.glob(".snakemake/log/*"))
    assert re.findall(r"output: \S+hidden(\d+)\S+round1.scores", log) == ["40", "12", "4"]
    events = re.findall(r"^(?:local)?rule train:|^Finished .*\(Rule: train\)", log, re.MULTILINE)
    assert [event.startswith("Finished") for event in events] == [False, True] * 3


def test_this_machine_s_memory_does_not_bound_a_cluster_s_jobs(tmp_path, monkeypatch):
    def is_bounded(*options):
        return any("mem_mb" in option for option in launcher.command(options))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(launcher.os, "environ", {})
    assert is_bounded("--cores", "4") and not is_bounded("--profile", "slurm") and not is_bounded("--executor=slurm")
    launcher.os.environ["SNAKEMAKE_PROFILE"] = "slurm"
    assert not is_bounded("--cores", "4")
