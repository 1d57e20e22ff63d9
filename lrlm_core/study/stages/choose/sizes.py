"""The sizes of a corpus on which the cost of each model depends."""

from dataclasses import dataclass

import numpy as np

from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.text.subwords import Subwords, pieces_for

_WORDS_PER_SECOND = 1000  # What a network can learn from. Pieces for more text than that would only slow it down.


@dataclass(frozen=True)
class Sizes:
    words: int  # In the training text, as are the next two.
    characters: int
    letters: int  # Distinct characters.
    pieces: int  # Of the unit that the networks share.
    shared_tokens: int  # The training text's length in that unit.
    valid_words: int
    test_words: int
    mixing_words: int  # The start of the validation text, on which the candidates are compared and mixed.
    has_documents: bool

    @classmethod
    def of(cls, corpus: SplitCorpus, seconds: float) -> Sizes:
        train, valid, test = corpus.round(1)
        used = [word for word, count in zip(train.words, train.counts.tolist(), strict=True) if count]
        letters = len(set("".join(used)))
        pieces = letters + pieces_for(min(len(train.ids), _WORDS_PER_SECOND * seconds))
        return cls(
            words=len(train.ids),
            characters=int(train.characters().sum()),
            letters=letters,
            pieces=pieces,
            shared_tokens=len(Subwords.fit(train, f"bpe:{pieces}").encode(train)),
            valid_words=len(valid.ids),
            test_words=len(test.ids),
            mixing_words=min(len(valid.ids), max(3000, round(20 * seconds))),
            has_documents=corpus.in_documents and len(train) >= 2 * len(np.unique(train.documents)),
        )

    def tokens(self, pieces: int) -> float:
        """Between the characters and the shared unit, a token's length grows with the logarithm of the pieces."""
        growth = np.log(pieces / self.letters) / np.log(self.pieces / self.letters)
        return self.characters / (1 + growth * (self.characters / self.shared_tokens - 1))
