"""Rule prepare."""

from lrlm_core.study.job import run
from lrlm_core.study.preparing import prepare

run(lambda job: prepare(job.output, job.inputs, **job.settings))
