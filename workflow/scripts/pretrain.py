"""Rule pretrain."""

from lrlm_core.study.jobs.training import pretrain
from lrlm_core.study.running.job import run

run(lambda job: pretrain(job.output, job.inputs[0], job.inputs[1:], **job.settings))
