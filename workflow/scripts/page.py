"""Rule html."""

from lrlm_core.study.job import run
from lrlm_core.study.report.page import write

run(lambda job: write(job.output, job.inputs[0], **job.settings))
