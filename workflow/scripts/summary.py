"""Rule summary."""

from pathlib import Path

from lrlm_core.study.report.summary import write
from lrlm_core.study.running.job import run

run(lambda job: write(job.output, study=job.inputs[0].parent, workflow=Path(__file__).parents[2]))
