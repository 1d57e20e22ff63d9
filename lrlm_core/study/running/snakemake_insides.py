"""All that the workflow needs from Snakemake beyond its public interface. tests/test_snakemake.py guards each use."""

import logging
import re
from pathlib import Path
from typing import Any, NamedTuple

_EVENTS = {"job_info", "group_info", "job_finished", "progress", "workflow_started", "run_info", "resources_info"}
_ROUTINE = re.compile(r"Select jobs to execute|Execute \d+ jobs|Building DAG|Using shell|Conda environments: ignored")


class Options(NamedTuple):
    """How Snakemake was started."""

    configfiles: list[Path]
    cores: int | None
    dry_run: bool
    uses_conda: bool
    lists_jobs: bool


def options(workflow: Any) -> Options:
    output = workflow.output_settings
    return Options(
        list(map(Path, workflow.overwrite_configfiles or ())),
        workflow.resource_settings.cores,
        output.dryrun,
        any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method),
        output.printshellcmds or output.verbose,
    )


def outputs_to_make(workflow: Any) -> list[str]:
    """Those that the targets and options such as --forcerun have selected."""
    return [str(output) for job in workflow.dag.needrun_jobs() for output in job.output]


def keep_scheduling_linear(workflow: Any) -> None:
    """With a rate limit, each job leaves a timer that reschedules every second, so the scheduler's work is quadratic.

    No option turns the limit off, and its default of 100 jobs a second is never reached here. A lower one stays.
    """
    limit = workflow.scheduler.job_rate_limiter
    if limit and limit.max_jobs >= 100 * limit.timespan:
        workflow.scheduler.job_rate_limiter = None


def _is_news(record: logging.LogRecord) -> bool:
    return not (getattr(record, "event", None) in _EVENTS or _ROUTINE.match(str(record.msg)))


def keep_to_progress(logger: logging.Logger) -> None:
    """Show only progress and errors; `--quiet` would hide the errors too. The log file still gets every line."""
    for handler in logger.handlers:
        if not isinstance(handler, logging.FileHandler):
            handler.addFilter(_is_news)
