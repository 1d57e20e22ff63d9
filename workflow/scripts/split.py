"""Rule split."""

from lrlm_core.study.jobs.corpora import split
from lrlm_core.study.running.job import run

run(lambda job: split(job.output, job.inputs[0], **job.settings))
