"""The n-gram counts that every smoothing method starts from."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lrlm_core._support import parallel
from lrlm_core._support.arrays import Ids
from lrlm_core.ngram import _counting
from lrlm_core.text.tokens import BOS, EOS

_SPAN = 1 << 16


@dataclass
class CountLevel:
    """The n-grams of one order, sorted. A unigram's index is its word's id, and all have the one empty context."""

    starts: Ids  # Context c, an index into the order below, has the n-grams from starts[c] to starts[c + 1].
    words: Ids  # The last word of each.
    suffixes: Ids  # Each without its first word, as an index into the order below.
    counts: Ids
    initial: slice  # Those that begin with BOS.

    def for_contexts(self, work: Callable[[Ids, slice], object]) -> None:
        """Call `work` with the starts of each range of contexts, and that range, on threads."""
        spans = parallel.spans(len(self.starts) - 1, _SPAN)
        parallel.run_all(lambda span: work(self.starts[span[0] : span[1] + 1], slice(*span)), spans)

    def release(self) -> None:
        """Free what a finished model does not need."""
        self.suffixes = self.counts = np.zeros(0, np.int32)


def count(ids: Ids, vocabulary_size: int, order: int) -> list[CountLevel]:
    """Orders 1 to `order`. The unigram BOS has count zero, since it is never predicted."""
    counts, words = _tally(ids, vocabulary_size), np.arange(vocabulary_size, dtype=np.int32)
    whole = np.array([0, vocabulary_size], np.int32)
    levels = [CountLevel(whole, words, np.zeros_like(words), counts, slice(BOS, BOS + 1))]
    if order == 1:
        return levels
    contexts = replace(levels[0], counts=np.where(words == BOS, counts[EOS], counts))
    ends = np.flatnonzero(ids == EOS).astype(np.int32)
    lengths = np.diff(ends, prepend=np.int32(-1)) - 1
    bucket_sizes = np.where(words == EOS, 0, contexts.counts)  # The occurrences that begin with each word.
    longer = _room_for(bucket_sizes)
    _counting.place_bigrams(ids, _cursors(counts), *longer)
    for length in range(2, order + 1):
        _, words, suffixes = longer
        leaders = ids[ends[lengths >= length - 2] - (length - 1)]  # An occurrence that ends its sentence grows no more.
        bucket_sizes -= _tally(np.where(leaders == EOS, BOS, leaders), vocabulary_size)
        longer = _room_for(bucket_sizes) if length < order else ()
        starts, counts = np.empty(len(contexts.words) + 1, np.int32), np.empty_like(words)
        _counting.group(ids, length, contexts, words, suffixes, starts, counts, *longer)
        for array in (words, suffixes, counts):
            array.resize(starts[-1], refcheck=False)
        initial = slice(int(starts[contexts.initial.start]), int(starts[contexts.initial.stop]))
        levels.append(contexts := CountLevel(starts, words, suffixes, counts, initial))
    return levels


def _tally(values: Ids, size: int) -> Ids:
    _counting.tally(values, totals := np.zeros(size, np.int32))
    return totals


def _cursors(sizes: Ids) -> Ids:
    return np.cumsum(sizes, dtype=np.int32) - sizes


def _room_for(bucket_sizes: Ids) -> tuple[Ids, ...]:
    """For the occurrences of one order: their buckets' cursors, their positions and their suffixes."""
    return _cursors(bucket_sizes), *(np.empty(bucket_sizes.sum(), np.int32) for _ in range(2))


def to_continuation_counts(levels: list[CountLevel], index: int) -> Ids:
    """Change an order's counts to how many different words precede each n-gram (Chen and Goodman 1999, section 2.7).

    The top order keeps its own counts, and so do n-grams that begin with BOS, which nothing precedes.
    """
    level = levels[index]
    if index < len(levels) - 1:
        level.counts[: level.initial.start] = level.counts[level.initial.stop :] = 0
        _counting.tally(levels[index + 1].suffixes, level.counts)
    return level.counts


def counts_of_counts(counts: Ids, largest: int) -> list[int]:
    """How many n-grams were seen 0, 1, ... `largest` times."""
    return [int(np.count_nonzero(counts == times)) for times in range(largest + 1)]
