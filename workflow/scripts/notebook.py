"""Rule notebook."""

from pathlib import Path

from lrlm_core.study.report.notebook import execute
from lrlm_core.study.running.job import run

TEMPLATE = Path(__file__).parents[2] / "reports" / "report.ipynb"

run(lambda job: execute(TEMPLATE, job.output, results=job.inputs[0].parent))
