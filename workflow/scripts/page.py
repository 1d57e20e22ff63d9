"""Rule html."""

from lrlm_core.study.report.page import write
from lrlm_core.study.running.job import run

run(lambda job: write(job.output, job.inputs[0], **job.settings))
