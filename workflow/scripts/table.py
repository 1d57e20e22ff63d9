"""Rule table."""

import json

from lrlm_core.study.report import csv_files
from lrlm_core.study.running.job import Job, run


def main(job: Job) -> None:
    parts = zip(job.settings["names"], job.inputs, strict=True)
    rows = [{"corpus": name} | row for name, file in parts for row in json.loads(file.read_bytes())]
    csv_files.write(job.output, rows, ["corpus"])


run(main)
