"""Rule record."""

from lrlm_core.study.jobs import record
from lrlm_core.study.running.job import run

run(lambda job: record.write(job.output, **job.settings))
