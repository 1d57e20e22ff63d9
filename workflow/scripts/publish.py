"""Rule publish."""

from lrlm_core.study.job import run
from lrlm_core.study.publishing import publish

run(lambda job: publish(job.output, job.inputs[0], job.inputs[1], job.inputs[2:], **job.settings))
