"""The layout of a results folder. Each kind of job names its own output within it, in `jobs/kinds.py` or its stage."""

import hashlib
import re
from pathlib import Path

RESULTS = Path("results")
SUMMARIES = Path("docs", "studies")
SCRATCH = Path(".snakemake", "lrlm")  # Plans and conda environments. Nothing here outlives its use.

# Within results/NAME/:
WORK, DOWNLOADS = "work", "downloads"  # Caches. All else that jobs write is on show.
TABLES, STATISTICS, MODELS, REPORT, RECORD = "tables", "statistics", "models", "report", "record.json"
LEDGER, LOGS, SET_ASIDE = "ledger", "logs", "set-aside"


def is_on_show(output: str) -> bool:
    return output.partition("/")[0] not in (WORK, DOWNLOADS)


def log_of(output: str) -> str:
    return f"{LOGS}/{output.removeprefix(f'{WORK}/')}.log"


def slug(name: str) -> str:
    """The name of a corpus or a model as it appears in paths."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
        return name
    return f"{re.sub('[^A-Za-z0-9]', '', name)[:20] or 'corpus'}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def model_file(name: str) -> str:
    """What a model's files are called, less their ending. Unlike `slug`, it keeps the point in `lstm-dropout0.3`."""
    return name if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,150}", name) else slug(name)
