"""run_job.py PLAN OUTPUT: do the job of a saved plan that makes this output."""

from lrlm_core._support.process import as_process
from lrlm_core.study.running.job import run

as_process(lambda arguments: run(*arguments))
