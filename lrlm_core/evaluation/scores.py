"""Per-token log-probabilities, and the figures that follow from them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import xxhash

from lrlm_core._support import storage
from lrlm_core._support.arrays import Floats, Ints, Mask
from lrlm_core._support.files import StrPath
from lrlm_core._support.storage import Header
from lrlm_core.errors import LrlmError
from lrlm_core.mixing import reading
from lrlm_core.model import Model, Passage
from lrlm_core.text.tokens import EOS, Tokens
from lrlm_core.text.vocabulary import Encoded, Vocabulary

SCORED, UNKNOWN, END, PUNCTUATION = 1, 2, 4, 8
_OPTIONAL = {"characters": np.int32, "documents": np.int32, "word_starts": bool, "boundaries": np.float32}


@dataclass(frozen=True, eq=False)
class Scores:
    """A model's base-10 log-probability for every token of a text, each sentence's end included.

    Attributes:
        log_probs: One for each token.
        sentence_log_probs: Their sum in each sentence.
        word_log_probs: Their sum in each word, and each sentence end.
        perplexity: Over the tokens that count; by default, unknown words do not.
        bits_per_character: Of a model with subwords, which pays for every character; otherwise None.
        scored_tokens, oov_tokens, oov_rate: The tokens that count, and the words that are out of vocabulary.
        signature: The unit, the vocabulary and the rules. Perplexities can be ranked only where it is equal.
    """

    log_probs: Floats
    flags: Ints  # For each token, a sum of SCORED, UNKNOWN, END and, in a study, PUNCTUATION.
    signature: str
    text: str  # A digest of the tokens.
    characters: Ints | None = None  # In each sentence; given only where every character is paid for.
    word_starts: Mask | None = None  # For each token, where tokens are subwords.
    wording: str | None = None  # A digest of the text itself, which is the same in every unit.
    documents: Ints | None = None  # The number of each sentence's document.
    boundaries: Floats | None = None  # As in `Scored`. With them, scores can be mixed across units.

    @classmethod
    def of(cls, model: Model, tokens: Tokens, encoded: Encoded | None = None, adapt: bool = False) -> Scores:
        encoded = encoded or model.vocabulary.encode(tokens)
        scores = cls.given(reading.log_probs(model, tokens, encoded.ids, adapt), model.vocabulary, tokens, encoded)
        return replace(scores, signature=model.signature + "|adapt" * adapt)

    @classmethod
    def with_boundaries(cls, model: Model, tokens: Tokens, encoded: Encoded | None = None) -> Scores:
        encoded = encoded or model.vocabulary.encode(tokens)
        log_probs, boundaries = model.read(Passage.of(tokens, encoded.ids, model.vocabulary.boundary))
        scores = cls.given(log_probs, model.vocabulary, tokens, encoded)
        return replace(scores, signature=model.signature, boundaries=boundaries)

    @classmethod
    def given(cls, log_probs: Floats, vocabulary: Vocabulary, tokens: Tokens, encoded: Encoded | None = None) -> Scores:
        """Label log-probabilities of a text's tokens in some vocabulary."""
        ids, unknown, scored = encoded or vocabulary.encode(tokens)
        flags = scored.view(np.uint8) + unknown.view(np.uint8) * UNKNOWN + (ids == EOS).view(np.uint8) * END
        scores = cls(log_probs, flags, vocabulary.signature, xxhash.xxh3_64_hexdigest(ids.data))
        if vocabulary.subwords:
            scores = replace(scores, word_starts=vocabulary.word_starts(ids))
        return replace(scores, characters=tokens.characters()) if vocabulary.spells else scores

    def tied_to(self, tokens: Tokens) -> Scores:
        """With what a comparison across units needs to know of the text that was scored.

        A word model that knows every word of the text pays for all its characters too.
        """
        characters = tokens.characters() if self.characters is None and not self.oov_tokens else self.characters
        return replace(self, characters=characters, wording=tokens.digest, documents=tokens.documents)

    def having(self, flag: int) -> Mask:
        return (self.flags & flag).astype(bool)

    @cached_property
    def scored(self) -> Mask:
        """The tokens that perplexity counts."""
        return self.having(SCORED)

    @cached_property
    def offsets(self) -> Ints:
        return np.concatenate(([0], np.flatnonzero(self.having(END)) + 1))

    def by_sentence(self, values: np.ndarray) -> Floats:
        return np.add.reduceat(values, self.offsets[:-1], dtype=np.float64)

    @property
    def sentence_log_probs(self) -> Floats:
        """One for each sentence. An unknown word costs what <unk> does."""
        return self.by_sentence(self.log_probs)

    @property
    def word_log_probs(self) -> Floats:
        """One for each word and each sentence end, so that models of any units line up."""
        if self.word_starts is not None:
            return np.add.reduceat(self.log_probs, np.flatnonzero(self.word_starts), dtype=np.float64)
        if not self.signature.startswith("unit:word|"):
            raise LrlmError("these scores do not say where their words end; score the text again")
        return self.log_probs.astype(np.float64)

    @property
    def scored_tokens(self) -> int:
        return int(np.count_nonzero(self.scored))

    @property
    def oov_tokens(self) -> int:
        return int(np.count_nonzero(self.having(UNKNOWN)))

    @property
    def oov_rate(self) -> float:
        """Unknown words as a share of all words."""
        return self.oov_tokens / max(1, int(np.count_nonzero(~self.having(END))))

    @cached_property
    def log_prob(self) -> float:
        return float(self.log_probs.sum(where=self.scored, dtype=np.float64))

    @property
    def perplexity(self) -> float:
        """Infinite if any counted token has probability zero."""
        return 10.0 ** (-self.log_prob / self.scored_tokens)

    @property
    def bits_per_character(self) -> float | None:
        return None if self.characters is None else -self.log_prob * math.log2(10) / int(self.characters.sum())

    def without(self, flag: int) -> Scores:
        """The same scores, not counting the tokens that have `flag`."""
        flags = self.flags - (self.having(flag) & self.scored).view(np.uint8) * SCORED
        return replace(self, flags=flags, signature=f"{self.signature}|without:{flag}")

    def summary(self) -> dict[str, Any]:
        figures = {
            "perplexity": self.perplexity,
            "bits_per_character": self.bits_per_character,
            "sentences": len(self.offsets) - 1,
            "scored_tokens": self.scored_tokens,
            "oov_tokens": self.oov_tokens,
            "oov_rate": self.oov_rate,
            "zero_probability_tokens": int(np.count_nonzero(np.isneginf(self.log_probs) & self.scored)),
            "signature": self.signature,
        }
        return {name: figure for name, figure in figures.items() if figure is not None}


def require_same_tokens(compared: Sequence[Scores]) -> None:
    """Perplexities may be ranked, and scores mixed, only over the same tokens under the same rules."""
    for scores in compared[1:]:
        if scores.signature != compared[0].signature:
            raise LrlmError(f"scores signed {compared[0].signature} and {scores.signature} cannot be compared or mixed")
        if scores.text != compared[0].text or not np.array_equal(scores.scored, compared[0].scored):
            raise LrlmError("scores of different texts cannot be compared or mixed")


def save(path: StrPath, parts: Mapping[str, Scores], info: Header) -> None:
    arrays: storage.Arrays = {}
    for name, scores in parts.items():
        arrays |= {f"{name}/log_probs": scores.log_probs, f"{name}/flags": scores.flags}
        for field, kind in _OPTIONAL.items():
            if (values := getattr(scores, field)) is not None:
                arrays[f"{name}/{field}"] = values.astype(kind)
    labels = {
        name: {"signature": scores.signature, "text": scores.text, "wording": scores.wording}
        for name, scores in parts.items()
    }
    storage.write(path, "scores", {"info": info, "parts": labels}, arrays)


def load(path: StrPath) -> tuple[dict[str, Scores], Header]:
    with storage.reading(path, "scores") as (header, arrays):
        parts = {name: Scores(**label | storage.part(name, arrays)) for name, label in header["parts"].items()}
        return parts, header["info"]
