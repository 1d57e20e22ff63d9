"""Rule variant."""

from lrlm_core.study.jobs.corpora import variant
from lrlm_core.study.running.job import run

run(lambda job: variant(job.output, job.inputs[0], job.inputs[1], **job.settings))
