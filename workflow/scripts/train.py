"""Rules train_ngram, train_rnn and train_neural."""

from lrlm_core.families import load
from lrlm_core.study import trials
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.jobs.training import cross_validate
from lrlm_core.study.running.job import Job, run


def main(job: Job) -> None:
    corpus, *pretrained = job.inputs
    start_from = load(pretrained[0]) if pretrained else None
    trials.save(job.output, cross_validate(SplitCorpus.load(corpus), start_from=start_from, **job.settings))


run(main)
