"""The n-gram counts that every smoothing method starts from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lrlm_core._support import parallel
from lrlm_core._support.arrays import Ids, offsets_of
from lrlm_core.ngram import _counting
from lrlm_core.text.tokens import BOS, EOS, sentence_offsets

_SPAN = 1 << 16


@dataclass(frozen=True)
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


def count(ids: Ids, vocabulary_size: int, order: int) -> list[CountLevel]:
    """Orders 1 to `order`. The unigram BOS has count zero, since it is never predicted."""
    counts = _counting.tally(ids, vocabulary_size)
    words = np.arange(vocabulary_size, dtype=np.int32)
    whole = np.array([0, vocabulary_size], np.int32)
    levels = [CountLevel(whole, words, np.zeros_like(words), counts, slice(BOS, BOS + 1))]
    buffers = [np.empty((len(ids), 3), np.int32) for _ in range(2)]
    occurrences = buffers[0]
    _counting.place_unigrams(ids, _cursors(counts), occurrences)
    sentences, counts = counts[EOS], counts.copy()
    counts[BOS] = sentences  # As a context.
    offsets = sentence_offsets(ids)
    ends, lengths = offsets[1:] - 1, np.diff(offsets) - 1
    bucket_sizes = np.where(words == EOS, 0, counts)
    for length in range(1, order):
        level = levels[-1]
        if length > 1:  # An occurrence that ends its sentence has no longer one.
            leaders = ids[ends[lengths >= length - 2] - (length - 1)]
            bucket_sizes -= _counting.tally(np.where(leaders == EOS, BOS, leaders), vocabulary_size)
        longer = buffers[length % 2][: bucket_sizes.sum()]
        cursors = _cursors(bucket_sizes)
        resume = int(level.counts[: level.initial.stop].sum())
        for first, last, index in ((0, level.initial.start, 0), (level.initial.stop, len(level.words), resume)):
            _counting.extend(ids, level.words, level.counts, occurrences, first, last, index, cursors, longer)
        starts, words, suffixes, counts = _counting.group(level.words, counts, longer)
        initial = slice(int(starts[level.initial.start]), int(starts[level.initial.stop]))
        levels.append(CountLevel(starts, words, suffixes, counts, initial))
        occurrences = longer
    return levels


def _cursors(sizes: Ids) -> Ids:
    return offsets_of(sizes)[:-1].astype(np.int32)


def continuation_counts(levels: list[CountLevel], index: int) -> Ids:
    """Kneser-Ney's counts: how many different words precede each n-gram (Chen and Goodman 1999, section 2.7).

    The top order keeps its own counts, and so do n-grams that begin with BOS, which nothing precedes.
    """
    level = levels[index]
    if index == len(levels) - 1:
        return level.counts
    counts = _counting.tally(levels[index + 1].suffixes, len(level.counts))
    counts[level.initial] = level.counts[level.initial]
    return counts


def counts_of_counts(counts: Ids, largest: int) -> list[int]:
    """How many n-grams were seen 0, 1, ... `largest` times."""
    return [int(np.count_nonzero(counts == times)) for times in range(largest + 1)]
