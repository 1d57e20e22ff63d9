"""Rule analyse."""

import json
from pkgutil import resolve_name

from lrlm_core._support.storage import write_text
from lrlm_core.study.running.job import Job, run


def main(job: Job) -> None:
    analysis = resolve_name("lrlm_core.study.analysis." + job.settings["analysis"])
    write_text(job.output, json.dumps(analysis(job.inputs, **job.settings["settings"])))


run(main)
