"""Scoring a model of part of the training text over the vocabulary of all of it (thesis 3.8).

Otherwise less text would hide more hard words as unknown, and could look better. The rule, the same for every family:
the words that the part lacks share equally the probability that validation text gives to such words as a whole.
"""

import math

import numpy as np

from lrlm_core._support.arrays import Floats, Mask
from lrlm_core.evaluation.scores import Scores
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import Encoded, Vocabulary


class FullVocabulary:
    """For one text to be scored."""

    def __init__(self, full: Vocabulary, part: Vocabulary, valid: Tokens, text: Tokens) -> None:
        def compare(tokens: Tokens) -> tuple[Encoded, Mask]:
            encoded = full.encode(tokens)
            return encoded, part.encode(tokens).unknown & ~encoded.unknown

        self._full, self._text = full, text
        self._lacking = len(full) - len(part) + (full.unk_is_word and not part.unk_is_word)
        held_out, missing = compare(valid)
        self._mass = (missing.sum() + 0.5) / (held_out.scored.sum() + 1) if self._lacking else 0
        self._encoded, self._missing = compare(text)

    @property
    def missing_share(self) -> float:
        """The share of the scored tokens that get their probability by the rule."""
        return float(self._missing.sum() / self._encoded.scored.sum())

    def extend(self, own_log_probs: Floats) -> Scores:
        log_probs = own_log_probs + np.float32(math.log10(1 - self._mass))
        if self._lacking:
            log_probs[self._missing] = math.log10(self._mass / self._lacking)
        return Scores.given(log_probs, self._full, self._text, self._encoded)
