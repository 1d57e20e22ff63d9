"""Rule publish."""

from lrlm_core.study.jobs.publishing import publish
from lrlm_core.study.running.job import run

run(lambda job: publish(job.output, job.inputs[0], job.inputs[1], job.inputs[2:], **job.settings))
