"""What exports and decoders need to know of any model: its words, and the n-grams that it is made of."""

from collections import Counter

import numpy as np

from lrlm_core.decoding import sampling
from lrlm_core.model import Model
from lrlm_core.ngram.model import NgramModel
from lrlm_core.text.tokens import MARKERS
from lrlm_core.text.word_list import WordList

_NOTIONAL_WORDS = 1e6
_SAMPLED_SENTENCES = 500


def _own_words(model: Model) -> WordList | None:
    vocabulary = model.vocabulary
    if vocabulary.known or vocabulary.subwords:
        return vocabulary.known
    # An ARPA file has no counts, and neither has a model in format 1.
    shares = 10.0 ** model.levels[0].log_probs if isinstance(model, NgramModel) else np.zeros(len(vocabulary))
    return WordList(vocabulary.lexicon, np.rint(shares * _NOTIONAL_WORDS).clip(min=1).astype(np.int32))


def known_words(model: Model) -> WordList | None:
    lists = [own for part, _ in model.parts() if (own := _own_words(part))]
    return WordList.joined(lists) if lists[1:] else lists[0] if lists else None


def typical_words(model: Model) -> WordList:
    """The known words or, for a subword model that has no list, some that it writes."""
    if known := known_words(model):
        return known
    drawn = (word for line in sampling.sample(model, _SAMPLED_SENTENCES, 1, 1.0, 100) for word in line.split())
    return WordList.of(Counter(word for word in drawn if word.isprintable() and word not in MARKERS))


def ngrams_in(model: Model) -> list[tuple[NgramModel, float]]:
    """With their weights, the heaviest first."""
    return sorted(
        ((part, weight) for part, weight in model.parts() if isinstance(part, NgramModel)), key=lambda p: -p[1]
    )
