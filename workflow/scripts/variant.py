"""Rule variant."""

from lrlm_core.study.job import run
from lrlm_core.study.preparing import variant

run(lambda job: variant(job.output, job.inputs[0], job.inputs[1], **job.settings))
