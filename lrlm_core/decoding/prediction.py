"""The likeliest next words, given the sentence so far and any letters typed."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lrlm_core._support.arrays import Floats, Mask
from lrlm_core.model import Model, State
from lrlm_core.text.tokens import BOS, EOS, MARKERS

_BEAM = 8
_LONGEST_WORD = 40  # In pieces, beyond what was typed.
_LONGEST_PREFIX = 200  # In letters. No word is longer, and the search costs the square of this.

Path = tuple[int, ...]


class Suggestion(NamedTuple):
    word: str
    probability: float  # That this word comes next, whatever was typed.


def _largest(values: Floats, count: int) -> list[int]:
    chosen = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return sorted(chosen[np.isfinite(values[chosen])].tolist(), key=lambda index: (-values[index], index))


class Predictor:
    """Follows a sentence as it is typed."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._subwords = model.vocabulary.subwords
        self._allowed: dict[bytes, Mask] = {}
        self.restart()

    def restart(self) -> None:
        states, log_probs = self._model.step([None], [BOS])
        self._after: dict[Path, tuple[State, Floats]] = {(): (states[0], log_probs[0])}

    def feed(self, ids: Sequence[int]) -> None:
        """Move past whole words."""
        for token in ids:
            self._extend([(token,)])
            self._after = {(): self._after[token,]}

    def _extend(self, paths: Sequence[Path]) -> None:
        if new := [path for path in paths if path not in self._after]:
            states, log_probs = self._model.step(
                [self._after[path[:-1]][0] for path in new], [path[-1] for path in new]
            )
            self._after.update(zip(new, zip(states, log_probs, strict=True), strict=True))

    def suggest(self, prefix: str, count: int) -> list[Suggestion]:
        if self._subwords and len(prefix) > _LONGEST_PREFIX:
            return []
        if self._subwords:
            return self._search(self._subwords.spellings, f" {prefix}".encode(), count)
        words, log_probs = self._model.vocabulary.words, self._after[()][1]
        first = bisect_left(words, prefix, len(MARKERS))
        stop = bisect_left(words, prefix + chr(0x10FFFF), first)
        chosen = (first + index for index in _largest(log_probs[first:stop], count))
        return [Suggestion(words[index], 10.0 ** float(log_probs[index])) for index in chosen]

    def _may_follow(self, spellings: list[bytes], untyped: bytes) -> Mask:
        """The pieces that agree with the rest of the prefix or, once that is spelt, that stay within the word."""
        if untyped not in self._allowed:
            agree = (
                bool(piece) and (piece.startswith(untyped) or untyped.startswith(piece))
                if untyped
                else piece[:1] > b" "
                for piece in spellings
            )
            self._allowed[untyped] = np.fromiter(agree, bool)
        return self._allowed[untyped]

    def _search(self, spellings: list[bytes], typed: bytes, count: int) -> list[Suggestion]:
        """Beam search over pieces. A word is complete when a new word or the sentence's end follows it."""
        ends_word = self._may_follow(spellings, b" ").copy()
        ends_word[EOS] = True
        found: dict[str, float] = {}
        beam: list[tuple[float, Path, bytes]] = [(0.0, (), b"")]
        width = max(_BEAM, 2 * count)
        for _ in range(len(typed) + _LONGEST_WORD):
            self._extend([path for _, path, _ in beam])
            longer = []
            for log_prob, path, spelt in beam:
                following = self._after[path][1]
                word = spelt[1:].decode(errors="ignore")
                if len(spelt) >= len(typed) and word and word.encode() == spelt[1:]:
                    found[word] = found.get(word, 0) + 10.0**log_prob * float((10.0 ** following[ends_word]).sum())
                allowed = np.where(self._may_follow(spellings, typed[len(spelt) :]), following, -np.inf)
                for piece in _largest(allowed, width):
                    longer.append((log_prob + float(allowed[piece]), (*path, piece), spelt + spellings[piece]))
            to_beat = sorted(found.values())[-count] if len(found) >= count else 0
            beam = [entry for entry in sorted(longer, reverse=True)[:width] if 10.0 ** entry[0] > to_beat]
            if not beam:
                break
        return [Suggestion(*item) for item in sorted(found.items(), key=lambda item: (-item[1], item[0]))[:count]]
