"""One vocabulary for models that have different ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lrlm_core._support.arrays import Floats, Ids
from lrlm_core.errors import LrlmError
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.tokens import MARKERS, UNK, lexicon_of
from lrlm_core.text.vocabulary import Vocabulary


class Member(NamedTuple):
    """How one model reads the union. <unk> and the words that the model lacks share its <unk> probability equally."""

    own_ids: Ids  # For each word of the union.
    log_shares: Floats  # For each word of the union, its share of the probability of its own id.
    union_ids: Ids  # For each of the model's own words.

    @classmethod
    def of(cls, union: Vocabulary, own: Vocabulary) -> Member:
        ids = np.maximum(own.find(union.lexicon), UNK)
        log_shares = np.where(ids == UNK, -np.log10((ids == UNK).sum()), 0).astype(np.float32)
        return cls(ids, log_shares, union.find(own.lexicon))


def union_of(vocabularies: Sequence[Vocabulary]) -> Vocabulary:
    first = vocabularies[0]
    if any(own.subwords for own in vocabularies) and any(own.words != first.words for own in vocabularies):
        raise LrlmError("models that are mixed token by token must all have words, or all have the same pieces")
    preparations = [own.preparation for own in vocabularies if own.preparation]
    preparation = Preparation.shared_by(preparations) if preparations else None
    if first.subwords:
        return Vocabulary(first.lexicon, first.unit, subwords=first.subwords, preparation=preparation)
    words = sorted({word for own in vocabularies for word in own.words[len(MARKERS) :]})
    scores_unknown = all(own.scores_unknown for own in vocabularies)
    unk_is_word = any(own.unk_is_word for own in vocabularies)
    return Vocabulary(lexicon_of(words), "word", scores_unknown, unk_is_word, None, preparation, first.unk_spelling)
