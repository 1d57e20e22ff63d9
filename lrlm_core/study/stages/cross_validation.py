"""The thesis' word models in each round, in one table."""

from collections.abc import Iterator
from pathlib import Path

from lrlm_core.study.analysis.rounds import rounds
from lrlm_core.study.stages.base import CorpusPlan, Stage


def word_scores(corpus: CorpusPlan) -> list[Path]:
    """Of the word n-grams and RNNs, as far as their stages are on."""
    stages = (corpus.config.stages[name] for name in ("ngram", "rnn"))
    return corpus.train(
        run for stage in stages if stage.enabled for each in stage.contenders(corpus) for run in each.runs
    )


class CrossValidation(Stage):
    has_key = False

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        if scores := word_scores(corpus):
            yield corpus.table("cross_validation", rounds, scores=scores)
