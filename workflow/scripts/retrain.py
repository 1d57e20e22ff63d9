"""Rules retrain and retrain_neural."""

from lrlm_core.study.jobs.training import retrain
from lrlm_core.study.running.job import run

run(lambda job: retrain(job.output, job.inputs[0], job.inputs[1], **job.settings))
