"""What an evaluation set can show."""

from typing import NamedTuple

from lrlm_core.evaluation.bootstrap import Bootstrap
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.text.tokens import MARKERS

_FOREIGN = 0.6  # The share of the expected known words, below which it is another language or spelling.


class UnknownWords(NamedTuple):
    """Shares of the evaluation set's words."""

    found: float
    expected: float  # From the words that the training text has once (Good 1953).

    @classmethod
    def of(cls, corpus: SplitCorpus) -> UnknownWords:
        known, tested = (text.counts[len(MARKERS) :] for text in (corpus.development, corpus.evaluation))
        return cls(
            int(tested[known == 0].sum()) / (int(tested.sum()) or 1), int((known == 1).sum()) / (int(known.sum()) or 1)
        )

    @property
    def is_foreign(self) -> bool:
        return 1 - self.found < _FOREIGN * (1 - self.expected)


def bootstrap_of(corpus: SplitCorpus, resamples: int, seed: int) -> Bootstrap:
    return Bootstrap(corpus.split.groups[corpus.split.evaluation], corpus.evaluation.lengths, resamples, seed)
