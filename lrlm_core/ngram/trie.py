"""A back-off model as flat sorted arrays, and the look-ups on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from lrlm_core._support import parallel
from lrlm_core._support.arrays import Floats, Ids, Ints, Mask
from lrlm_core.ngram import _search
from lrlm_core.ngram._estimation import context_sums
from lrlm_core.text.tokens import BOS, EOS

_SPAN = 1 << 16


@dataclass
class Level:
    """The n-grams of one order, sorted. A unigram's index is its word's id, and all have the one empty context."""

    starts: Ids  # Context c, an index into the order below, has the n-grams from starts[c] to starts[c + 1].
    words: Ids  # The last word of each.
    log_probs: Floats
    backoffs: Floats  # Empty at the top order.

    def __len__(self) -> int:
        return len(self.words)

    def spread(self, by_context: np.ndarray) -> np.ndarray:
        return np.repeat(by_context, np.diff(self.starts))

    @property
    def contexts(self) -> Ids:
        return self.spread(np.arange(len(self.starts) - 1, dtype=np.int32))


Trie = list[Level]


def log10(probabilities: Floats) -> Floats:
    """In single precision; in place, if they have that already. On threads, since it is slow without AVX-512."""
    logs = probabilities.astype(np.float32, copy=False)

    def convert(part: Floats) -> None:
        with np.errstate(divide="ignore"):
            np.log10(part, out=part)

    parallel.run_all(convert, (logs[start:stop] for start, stop in parallel.spans(len(logs), _SPAN)))
    return logs


def check(trie: Trie, vocabulary_size: int) -> None:
    """Raise ValueError unless every index is in bounds, which the kernels take for granted."""
    sizes = [1, *map(len, trie)]
    sound = sizes[1] == vocabulary_size
    for contexts, level in zip(sizes, trie, strict=False):
        backoffs = 0 if level is trie[-1] else len(level)
        arrays = level.starts, level.words, level.log_probs, level.backoffs
        expected = [("i", contexts + 1), ("i", len(level)), ("f", len(level)), ("f", backoffs)]
        sound = (
            sound
            and [(array.dtype.str, array.shape) for array in arrays] == [(f"<{k}4", (n,)) for k, n in expected]
            and (level.starts[0], level.starts[-1]) == (0, len(level))
            and bool((level.starts[1:] >= level.starts[:-1]).all())
            and int(level.words.view(np.uint32).max(initial=0)) < vocabulary_size
        )
    if not sound:
        raise ValueError("the n-gram tables do not fit together")


def score(trie: Trie, ids: Ids) -> Floats:
    """The log-probability of each token of whole sentences."""
    scores = np.empty(len(ids), np.float32)

    def score_span(span: tuple[int, int]) -> None:
        tokens, out = ids[slice(*span)], scores[slice(*span)]
        trie[0].log_probs.take(tokens, out=out)
        nodes = tokens.copy()
        for lower, level in pairwise(trie):
            after_end = BOS if lower is trie[0] else -1
            _search.raise_order(
                level.starts, level.words, level.log_probs, lower.backoffs, tokens, nodes, after_end, out
            )

    cuts = [0]
    if len(ids) > _SPAN:
        ends = np.flatnonzero(ids == EOS) + 1
        cuts += ends[np.searchsorted(ends, range(_SPAN, len(ids), _SPAN))].tolist()
    parallel.run_all(score_span, pairwise([*cuts, len(ids)]))
    return scores


def _in_spans(work: Callable[[Ids], np.ndarray], grams: Ids) -> np.ndarray:
    """On threads, and few enough rows at a time to stay in the cache."""
    spans = parallel.spans(len(grams), _SPAN)
    return np.concatenate(parallel.run_all(lambda span: work(grams[slice(*span)]), spans)) if spans else work(grams)


def _find(trie: Sequence[Level], grams: Ids) -> Ids:
    nodes = np.ascontiguousarray(grams[:, 0])
    for level, column in zip(trie[1:], grams.T[1:], strict=False):
        nodes = _search.children(level.starts, level.words, nodes, np.ascontiguousarray(column))
    return nodes


def find(trie: Sequence[Level], grams: Ids) -> Ids:
    """The index of each row of `grams` in the level of its length, or -1."""
    return _in_spans(partial(_find, trie), grams) if grams.shape[1] else np.zeros(len(grams), np.int32)


def _conditional(trie: Trie, grams: Ids) -> Floats:
    length = grams.shape[1]
    if length == 1:
        return trie[0].log_probs[grams[:, 0]]
    level, contexts = trie[length - 1], _find(trie, grams[:, :-1])
    nodes = _search.children(level.starts, level.words, contexts, np.ascontiguousarray(grams[:, -1]))
    scores = level.log_probs.take(nodes) if len(level) else np.empty(len(grams), np.float32)
    if len(unlisted := np.flatnonzero(nodes < 0)):
        contexts, lower = contexts[unlisted], _conditional(trie, grams[unlisted, 1:])
        lower[contexts >= 0] += trie[length - 2].backoffs[contexts[contexts >= 0]]
        scores[unlisted] = lower
    return scores


def conditional(trie: Trie, grams: Ids) -> Floats:
    """The log-probability of the last word of each row, given the words before it."""
    return _in_spans(partial(_conditional, trie), grams[:, -len(trie) :])


def spell_out(trie: Trie) -> list[Ids]:
    """For each order, a row of word ids for each n-gram."""
    grams = [np.zeros((1, 0), np.int32)]
    for level in trie:
        grams.append(np.column_stack((grams[-1][level.contexts], level.words)))
    return grams[1:]


def backoff_weights(starts: Ids, probabilities: Floats, lower: Floats, precision: float) -> Floats:
    """The weight that makes each context sum to one, given its n-grams' probabilities here and one order down.

    Where those n-grams hold all of the lower order's mass, to within `precision`, their probabilities are scaled in
    place to sum to one instead.
    """
    held, held_below = context_sums(starts, probabilities), context_sums(starts, lower)
    full = held_below > 1 - precision
    weights = np.maximum(1 - held, 0) / np.where(full, 1, 1 - held_below)
    if full.any():
        probabilities /= np.repeat(np.where(full & (held > 0), held, 1), np.diff(starts))
        weights[full] = 1
    return weights


def renormalise(trie: Trie) -> None:
    """Set every back-off weight from the probabilities."""
    for index, grams in enumerate(spell_out(trie)[1:], 1):
        level = trie[index]
        probabilities = 10.0 ** level.log_probs.astype(np.float64)
        lower = 10.0 ** conditional(trie[:index], grams[:, 1:]).astype(np.float64)
        trie[index - 1].backoffs = log10(backoff_weights(level.starts, probabilities, lower, precision=1e-6))
        level.log_probs = log10(probabilities)


def starts_of(contexts: Ints, count: int) -> Ids:
    starts = np.zeros(count + 1, np.int32)
    np.cumsum(np.bincount(contexts, minlength=count), out=starts[1:])
    return starts


def keep_only(trie: Trie, keep: list[Mask], suffixes: list[Ids]) -> Trie:
    """Drop the n-grams outside `keep`, but for unigrams and for contexts and suffixes of those that stay.

    KenLM needs both. Back-off weights are left as they are.
    """
    keep = [np.ones(len(trie[0]), bool), *(mask.copy() for mask in keep[1:])]
    for index in range(len(trie) - 1, 1, -1):
        keep[index - 1][trie[index].contexts[keep[index]]] = True
        needed = suffixes[index][keep[index]]
        keep[index - 1][needed[needed >= 0]] = True
    levels = [trie[0]]
    for level, kept, kept_contexts in zip(trie[1:], keep[1:], keep, strict=False):
        contexts = (np.cumsum(kept_contexts) - 1)[level.contexts[kept]]
        backoffs = level.backoffs[kept] if len(level.backoffs) else level.backoffs
        levels.append(Level(starts_of(contexts, len(levels[-1])), level.words[kept], level.log_probs[kept], backoffs))
    return levels
