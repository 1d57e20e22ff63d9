"""Rules retrain and retrain_neural."""

from lrlm_core.study.job import run
from lrlm_core.study.training import retrain

run(lambda job: retrain(job.output, job.inputs[0], job.inputs[1], **job.settings))
