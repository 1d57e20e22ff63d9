"""Rule pretrain."""

from lrlm_core.study.job import run
from lrlm_core.study.training import pretrain

run(lambda job: pretrain(job.output, job.inputs[0], job.inputs[1:], **job.settings))
