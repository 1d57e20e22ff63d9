"""The likeliest next words, given the sentence so far and any letters typed."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lrlm_core._support.arrays import Floats, Mask
from lrlm_core._support.drawing import pick
from lrlm_core.model import Model, State
from lrlm_core.text.tokens import BOS, EOS, MARKERS, UNK

_BEAM = 8
_LONGEST_WORD = 40  # In pieces, beyond what was typed.
_LONGEST_PREFIX = 200  # In letters. No word is longer, and the search costs the square of this.
_LEAST = 1e-300

Path = tuple[int, ...]


class Suggestion(NamedTuple):
    word: str
    probability: float  # That this word comes next, whatever was typed.


def _largest(values: Floats, count: int) -> list[int]:
    chosen = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return sorted(chosen[np.isfinite(values[chosen])].tolist(), key=lambda index: (-values[index], index))


class Predictor:
    """Follows a text as it is typed. In place of a word, None stands for the sentence's end."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._subwords = model.vocabulary.subwords
        self._allowed: dict[bytes, Mask] = {}
        self.restart()

    def restart(self) -> None:
        """Begin a document."""
        self._first = True
        states, log_probs = self._model.step([None], [BOS])
        self._after: dict[Path, tuple[State, Floats]] = {(): (states[0], log_probs[0])}

    def _path(self, word: str | None) -> Path:
        return (EOS,) if word is None else tuple(self._model.vocabulary.ids_of(word, self._first))

    def follow(self, word: str | None) -> None:
        """Move past a whole word."""
        if word is None and self._model.looks_back == "sentence":
            return self.restart()
        for token in self._path(word):
            self._extend([(token,)])
            self._after = {(): self._after[token,]}
        self._first = word is None

    def lacks(self, word: str) -> bool:
        return self._path(word) == (UNK,)

    def _ending(self, path: Path) -> float:
        """The probability that the word before ends after these tokens. At a sentence's start there is none to end."""
        if not self._subwords or (self._first and not path):
            return 1.0
        return max(float((10.0 ** self._after[path][1][self._model.vocabulary.boundary]).sum()), _LEAST)

    def log_prob(self, word: str | None) -> float:
        """That this word comes next."""
        path = self._path(word)
        for length in range(1, len(path) + (word is not None and self._subwords is not None)):
            self._extend([path[:length]])
        pieces = sum(float(self._after[path[:place]][1][token]) for place, token in enumerate(path))
        return pieces + math.log10((1 if word is None else self._ending(path)) / self._ending(()))

    def draw(self, random: np.random.Generator, temperature: float) -> str | None:
        """A random next word."""
        vocabulary = self._model.vocabulary
        path: Path = ()
        while len(path) < _LONGEST_WORD:
            self._extend([path])
            log_probs = self._after[path][1] * np.float32(math.log(10) / temperature)
            allowed = log_probs if path or self._first else np.where(vocabulary.boundary, log_probs, -np.inf)
            token = int(pick(allowed[None], random.random(1))[0][0])
            if token == EOS or (path and vocabulary.boundary[token]):
                break
            path += (token,)
        return "".join(vocabulary.decode(path).split()) or None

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
            space = self._subwords.first_space if self._first else b" "
            return self._search(self._subwords.spellings, space, prefix, count)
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

    def _search(self, spellings: list[bytes], space: bytes, prefix: str, count: int) -> list[Suggestion]:
        """Beam search over pieces. A word is complete when a new word or the sentence's end follows it."""
        typed = space + prefix.encode()
        found: dict[str, float] = {}
        beam: list[tuple[float, Path, bytes]] = [(-math.log10(self._ending(())), (), b"")]
        width = max(_BEAM, 2 * count)
        for _ in range(len(typed) + _LONGEST_WORD):
            self._extend([path for _, path, _ in beam])
            longer = []
            for log_prob, path, spelt in beam:
                following = self._after[path][1]
                word = spelt[len(space) :].decode(errors="ignore")
                if len(spelt) >= len(typed) and word and word.encode() == spelt[len(space) :]:
                    found[word] = found.get(word, 0) + 10.0**log_prob * self._ending(path)
                allowed = np.where(self._may_follow(spellings, typed[len(spelt) :]), following, -np.inf)
                for piece in _largest(allowed, width):
                    longer.append((log_prob + float(allowed[piece]), (*path, piece), spelt + spellings[piece]))
            to_beat = sorted(found.values())[-count] if len(found) >= count else 0
            beam = [entry for entry in sorted(longer, reverse=True)[:width] if 10.0 ** entry[0] > to_beat]
            if not beam:
                break
        return [Suggestion(*item) for item in sorted(found.items(), key=lambda item: (-item[1], item[0]))[:count]]
