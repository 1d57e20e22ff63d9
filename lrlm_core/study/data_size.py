"""Scoring a model of part of the training text over the vocabulary of all of it (thesis 3.8).

Otherwise less text would hide more hard words as unknown, and could look better. The rule, the same for every family:
the words that the part lacks share equally the probability that validation text gives to such words as a whole.
"""

import math

import numpy as np

from lrlm_core.arrays import Mask
from lrlm_core.evaluation.scores import Scores
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import Vocabulary


class FullVocabulary:
    def __init__(self, full: Vocabulary, part: Vocabulary, valid: Tokens) -> None:
        self._full, self._part = full, part
        self._lacking = len(full) - len(part) + (full.unk_is_word and not part.unk_is_word)
        self._mass = (self._missing(valid).sum() + 0.5) / (full.encode(valid).scored.sum() + 1) if self._lacking else 0

    def _missing(self, text: Tokens) -> Mask:
        return self._part.encode(text).unknown & ~self._full.encode(text).unknown

    def missing_share(self, text: Tokens) -> float:
        """The share of the scored tokens that get their probability by the rule."""
        return float(self._missing(text).sum() / self._full.encode(text).scored.sum())

    def extend(self, scores: Scores, text: Tokens) -> Scores:
        log_probs = scores.log_probs + np.float32(math.log10(1 - self._mass))
        if self._lacking:
            log_probs[self._missing(text)] = math.log10(self._mass / self._lacking)
        return Scores.given(log_probs, self._full, text)
