"""Rule select."""

import json

from lrlm_core._support.storage import write_text
from lrlm_core.study import trials
from lrlm_core.study.jobs.selection import select
from lrlm_core.study.running.job import run

run(lambda job: write_text(job.output, json.dumps(select(trials.load(job.inputs), **job.settings), indent=1)))
