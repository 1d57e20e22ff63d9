"""Rule select."""

import json

from lrlm_core._support.storage import write_text
from lrlm_core.study import trials
from lrlm_core.study.job import run
from lrlm_core.study.selection import select

run(lambda job: write_text(job.output, json.dumps(select(trials.load(job.inputs), **job.settings), indent=1)))
