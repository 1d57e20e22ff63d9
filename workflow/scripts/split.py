"""Rule split."""

from lrlm_core.study.job import run
from lrlm_core.study.preparing import split

run(lambda job: split(job.output, job.inputs[0], **job.settings))
