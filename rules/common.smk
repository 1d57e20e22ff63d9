"""The validated plan, how a job is described and started, and what happens around a run."""

import json
import os
import sys
from pathlib import Path

BASE = Path(workflow.basedir)
# Snakemake puts this folder first on the import path, where an unbuilt clone would hide the lrlm that is installed.
if str(BASE) in sys.path and not any(BASE.glob("lrlm_core/*/*.so")):
    sys.path.remove(str(BASE))

from lrlm_core import LrlmError
from lrlm_core import families
from lrlm_core._support import provenance
from lrlm_core.study.running import code
from lrlm_core.study.running import console
from lrlm_core.study.running import forecast
from lrlm_core.study.running import housekeeping
from lrlm_core.study.config import parsing as study_config
from lrlm_core.study.running.costs import Costs
from lrlm_core.study.running.plan import Plan, modules_for, slug
from lrlm_core.study.config.schema import STAGES

SCRIPTS = BASE / "workflow" / "scripts"
CONDA = str(BASE / "envs" / "lrlm.yaml")
IN_CONDA = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
PYTHON = "python" if IN_CONDA else sys.executable


def stop(problem):
    sys.exit(f"lrlm: error: {problem}")


try:
    for file in workflow.overwrite_configfiles:
        study_config.check_file(file)
    plan = Plan(study_config.parse(config))
    study = plan.config
    costs = {name: Costs(study, corpus.corpus) for name, corpus in plan.corpora.items()}
    NEURAL = any(run.family not in ("ngram", "rnn") for corpus in plan.corpora.values() for run in corpus.runs.values())
    if workflow.is_main_process:
        code.require_built()
        if NEURAL and not IN_CONDA:
            import lrlm_core.neural
except (LrlmError, OSError) as problem:
    stop(problem)

os.environ.update(LRLM_SOURCE=str(BASE), LRLM_EXTRAS="[neural]" * NEURAL)  # For envs/lrlm.post-deploy.sh.
ROOT = plan.root
WORK, LOGS = f"{ROOT}/work", f"{ROOT}/logs"


wildcard_constraints:
    corpus=r"[\w-]+",
    variant="strip|keep",
    table=r"\w+",
    setting=r"[^/]+",


def job(script, settings, modules=lambda wildcards: ()):
    """A rule's params: its settings and a digest of its code, so that a change to either redoes the job."""

    def describe(wildcards):
        loaded = tuple(modules(wildcards))
        try:
            digest = code.digest(SCRIPTS / script, loaded)
            return json.dumps({"settings": settings(wildcards), "modules": loaded, "code": digest})
        except (LrlmError, OSError) as problem:
            stop(problem)

    return {"script": script, "job": describe}


# -P keeps the scripts' folder off the import path, where notebook.py would hide a library.
RUN = "{PYTHON:q} -P {SCRIPTS:q}/{params.script} {params.job:q} {output[0]:q} {input:q} > {log:q} 2>&1"


def needs(cost):
    """A rule's resources, from a function of its wildcards that gives a Cost."""
    return {
        "mem_mb": lambda wildcards, attempt: cost(wildcards).mem_mb(attempt),
        "runtime": lambda wildcards, attempt: cost(wildcards).runtime(attempt),
    }


def if_short(name, cost):
    """A rule's group on a cluster, for those of its jobs that would spend longer queueing than running."""
    return lambda wildcards: name if cost(wildcards).seconds < 60 else None


def corpus_of(wildcards):
    return plan.corpora[wildcards.corpus]


held = []  # The study's lock, for as long as this process lives.


def training_seconds(jobs):
    return {str(job.output[0]): TRAINING[job.name](job.wildcards).seconds for job in jobs if job.name in TRAINING}


onstart:
    try:
        held.append(housekeeping.lock(plan))
    except LrlmError as problem:
        stop(problem)
    # With a rate limit, each job leaves a timer that reschedules every second, so the scheduler's work grows with the
    # square of the study. No option turns the limit off, and its default of 100 jobs a second is never reached here.
    limit = workflow.scheduler.job_rate_limiter
    if limit and limit.max_jobs >= 100 * limit.timespan:
        workflow.scheduler.job_rate_limiter = None
    if not (workflow.output_settings.printshellcmds or workflow.output_settings.verbose):
        console.keep_to_progress(logger.handlers)
    jobs = list(workflow.dag.needrun_jobs())
    housekeeping.sweep(plan, (str(output) for job in jobs for output in job.output))
    if seconds := training_seconds(jobs):
        print(forecast.announce(seconds, workflow.resource_settings.cores, study), file=sys.stderr)
        forecast.watch(seconds, workflow.resource_settings.cores, lambda message: print(message, file=sys.stderr))


onsuccess:
    done = [*filter(os.path.exists, plan.report()), f"{ROOT}/"][0]
    print(f"lrlm: done; see {done}", file=sys.stderr)
