"""A rule for each kind of job. lrlm_core/study/jobs/kinds.py and the stages declare the kinds, and the plan the jobs."""

from functools import partial

RUN_JOB = BASE / "workflow" / "scripts" / "run_job.py"


def job_of(kind, wildcards):
    return plan.jobs[kind.output.format(**wildcards)]


def inputs(kind, wildcards):
    """The ledger says what is stale, not the files' dates. Snakemake learns it from the plan, which is newest of all."""
    job = job_of(kind, wildcards)
    files = [f"{plan.root}/{path}" for path in job.inputs]
    if session is None:
        return files
    if job.output in session.stale:
        return [*files, str(plan.file)]
    return [ancient(file) if session.is_newer(path, job.output) else file for path, file in zip(job.inputs, files)]


def planned(kind, name):
    return lambda wildcards: getattr(job_of(kind, wildcards), name)


def doubling(kind, name):
    return lambda wildcards, attempt: getattr(job_of(kind, wildcards), name) * 2 ** (attempt - 1)


for kind in plan.kinds:

    rule:
        name: kind.rule
        localrule: kind.local
        input:
            partial(inputs, kind),
        output:
            f"{plan.root}/{kind.output}",
        log:
            f"{plan.root}/{kind.log}",
        wildcard_constraints:
            **dict.fromkeys(kind.wildcards, "[^/]+"),
        priority: planned(kind, "priority")
        threads: planned(kind, "threads")
        group:
            None if kind.local else planned(kind, "group")  # A rule with a group is never local.
        resources:
            mem_mb=doubling(kind, "mem_mb"),
            runtime=doubling(kind, "runtime"),
            gpu=planned(kind, "gpus"),
        conda:
            plan.conda
        shell:
            "{plan.python:q} -P {RUN_JOB:q} {plan.file:q} {output:q} > {log:q} 2>&1"
