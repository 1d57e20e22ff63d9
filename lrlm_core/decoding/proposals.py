"""Finding the words that one model is likeliest to go on with, from some letters that are already typed."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from lrlm_core._support.arrays import Floats, Mask
from lrlm_core.model import Model, State
from lrlm_core.ngram.model import NgramModel
from lrlm_core.text.subwords import Subwords
from lrlm_core.text.tokens import MARKERS
from lrlm_core.text.word_list import starting_with

LONGEST_WORD = 40  # In pieces, beyond what was typed.
_BEAM = 8
_LONGEST_PREFIX = 200  # In letters. No word is longer, and the search costs the square of this.

Path = tuple[int, ...]


def _largest(values: Floats, count: int) -> list[int]:
    chosen = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return sorted(chosen[np.isfinite(values[chosen])].tolist(), key=lambda index: (-values[index], index))


@lru_cache(1024)
def _may_follow(subwords: Subwords, untyped: bytes) -> Mask:
    """The pieces that agree with the rest of the prefix or, once that is spelt, that stay within the word."""
    agree = (
        bool(piece) and (piece.startswith(untyped) or untyped.startswith(piece)) if untyped else piece[:1] > b" "
        for piece in subwords.spellings
    )
    return np.fromiter(agree, bool)


class Proposer:
    """For one state of a model. What it works out for one prefix serves the next."""

    def __init__(self, model: Model, state: Any) -> None:
        self.model, self.state, self._first = model, state, model.starts_sentence(state)
        self._after: dict[Path, tuple[State, Floats]] = {}

    def distributions(self, paths: Sequence[Path]) -> list[Floats]:
        """Of the token after each path, whose start must have been asked for already."""
        if new := [path for path in paths if path not in self._after]:
            given = [(self._after[path[:-1]][0], path[-1]) if path else self.model.unfed(self.state) for path in new]
            self._after.update(zip(new, zip(*self.model.step(*zip(*given, strict=True)), strict=True), strict=True))
        return [self._after[path][1] for path in paths]

    def likeliest(self, prefix: str, count: int, any_word: bool) -> list[str]:
        vocabulary = self.model.vocabulary
        if not vocabulary.subwords:
            places = starting_with(prefix, vocabulary.words, len(MARKERS))
            chosen = _largest(self.distributions([()])[0][places.start : places.stop], count)
            return [vocabulary.words[places[index]] for index in chosen]
        if any_word or not vocabulary.known:
            return [] if len(prefix) > _LONGEST_PREFIX else self._spelt(vocabulary.subwords, prefix, count)
        if not (places := starting_with(prefix, vocabulary.known.words)):
            return []
        return [vocabulary.known.words[places[index]] for index in self._among_known(places, min(count, len(places)))]

    def _among_known(self, places: range, count: int) -> list[int]:
        """Exact for an n-gram. For any other model it is a beam search over the words' pieces."""
        pieces, offsets = self.model.vocabulary.ids_of_known(self._first)
        offsets = offsets[places.start : places.stop + 1]
        if isinstance(self.model, NgramModel):
            return self.model.automaton.likeliest(self.state, pieces, offsets, count)
        found, live = np.full(len(places), -np.inf), np.arange(len(places))
        paths: list[Path] = [()]
        totals, path_of = np.zeros(1), np.zeros(len(places), int)  # Each path's score, and each live word's path.
        while paths:
            rows, at = np.array(self.distributions(paths)), offsets[live] + len(paths[0])
            ends = at == offsets[live + 1]
            found[live[ends]] = (totals + self.model.vocabulary.log_ending(rows))[path_of[ends]]
            longer, path_of = np.unique(path_of[~ends] * rows.shape[1] + pieces[at[~ends]], return_inverse=True)
            scores, to_beat = (totals[:, None] + rows).ravel()[longer], np.partition(found, -count)[-count]
            kept = np.array([i for i in _largest(scores, max(2 * _BEAM, 2 * count)) if scores[i] > to_beat], int)
            paths = [(*paths[key // rows.shape[1]], key % rows.shape[1]) for key in longer[kept].tolist()]
            renumbered = np.full(len(longer), -1)
            renumbered[kept] = np.arange(len(kept))
            path_of = renumbered[path_of]
            totals, live, path_of = scores[kept], live[~ends][path_of >= 0], path_of[path_of >= 0]
        return _largest(found, count)

    def _spelt(self, subwords: Subwords, prefix: str, count: int) -> list[str]:
        """Beam search over all pieces. A word is complete when a new word or the sentence's end follows it."""
        space = subwords.first_space if self._first else b" "
        typed, width = space + prefix.encode(), max(_BEAM, 2 * count)
        found: dict[str, float] = {}
        beam: list[tuple[float, Path, bytes]] = [(0.0, (), b"")]
        for _ in range(len(typed) + LONGEST_WORD):
            longer = []
            for (log_prob, path, spelt), row in zip(beam, self.distributions([each[1] for each in beam]), strict=True):
                word = spelt[len(space) :].decode(errors="ignore")
                if len(spelt) >= len(typed) and word and word.encode() == spelt[len(space) :]:
                    whole = log_prob + float(self.model.vocabulary.log_ending(row))
                    found[word] = max(found.get(word, -math.inf), whole)
                allowed = np.where(_may_follow(subwords, typed[len(spelt) :]), row, -np.inf)
                for piece in _largest(allowed, width):
                    longer.append((log_prob + float(allowed[piece]), (*path, piece), spelt + subwords.spellings[piece]))
            to_beat = sorted(found.values())[-count] if len(found) >= count else -math.inf
            if not (beam := [entry for entry in sorted(longer, reverse=True)[:width] if entry[0] > to_beat]):
                break
        return sorted(found, key=lambda word: (-found[word], word))[:count]
