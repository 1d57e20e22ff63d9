"""Rule record."""

from lrlm_core.study import record
from lrlm_core.study.job import run

run(lambda job: record.write(job.output, **job.settings))
