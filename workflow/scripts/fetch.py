"""Rule fetch."""

from pathlib import Path

from lrlm_core._support.process import as_process
from lrlm_core.study.jobs.fetching import fetch

as_process(lambda given: fetch(Path(given[0]), given[1], given[2], given[3].removeprefix("mirror=")))
