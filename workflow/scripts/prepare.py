"""Rule prepare."""

from lrlm_core.study.jobs.corpora import prepare
from lrlm_core.study.running.job import run

run(lambda job: prepare(job.output, job.inputs, **job.settings))
