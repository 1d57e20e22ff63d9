"""Keeping the terminal to what a researcher needs: the study's progress, and anything that goes wrong."""

import logging
import re

_EVENTS = {"job_info", "group_info", "job_finished", "progress"}
_ROUTINE = re.compile(r"Select jobs to execute|Execute \d+ jobs")


def _is_news(record: logging.LogRecord) -> bool:
    return not (getattr(record, "event", None) in _EVENTS or _ROUTINE.match(str(record.msg)))


def keep_to_progress(handlers: list[logging.Handler]) -> None:
    """Snakemake's own `--quiet` also hides the errors of jobs. Its log file still gets every line."""
    for handler in handlers:
        if not isinstance(handler, logging.FileHandler):
            handler.addFilter(_is_news)
