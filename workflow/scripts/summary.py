"""Rule summary."""

from pathlib import Path

from lrlm_core.study.job import run
from lrlm_core.study.report.summary import write

run(lambda job: write(job.output, study=job.inputs[0].parent, workflow=Path(__file__).parents[2]))
