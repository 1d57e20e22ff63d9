"""Rule notebook."""

from pathlib import Path

from lrlm_core.study.job import run
from lrlm_core.study.report.notebook import execute

TEMPLATE = Path(__file__).parents[2] / "reports" / "report.ipynb"

run(lambda job: execute(TEMPLATE, job.output, results=job.inputs[0].parent))
