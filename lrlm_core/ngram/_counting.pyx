"""Counts the n-grams of every order in sorted order, with one counting sort for each order and no hashing.

The occurrences of k-grams, in sorted order, are those of (k-1)-grams, in sorted order, stably sorted by the word before
them. That also tells each k-gram's suffix, which Kneser-Ney smoothing needs. An occurrence is two numbers: the
position of the token before it, in `befores`, and the index of its suffix in the order below, in `suffixes`.
"""

from libc.stdint cimport int32_t

from lrlm_core._support._native cimport SOURCE_DIGEST, prefetch
from lrlm_core.text._lexicon cimport BOS, EOS

import numpy as np

BUILT_FROM = SOURCE_DIGEST

cdef enum:
    AHEAD = 16


cdef inline void _extend(
    const int32_t* ids, int32_t before, int32_t node, int32_t* cursors, int32_t* befores, int32_t* suffixes,
) noexcept nogil:
    """File an occurrence of an n-gram under the word before it, as an occurrence of a longer one."""
    cdef int32_t word = ids[before] if before >= 0 else EOS
    word = BOS if word == EOS else word
    cdef int32_t slot = cursors[word]
    cursors[word] = slot + 1
    befores[slot], suffixes[slot] = before - 1, node


def place_bigrams(
    const int32_t[::1] ids, int32_t[::1] word_cursors, int32_t[::1] cursors, int32_t[::1] befores,
    int32_t[::1] suffixes,
):
    """File the bigrams' occurrences, by way of the tokens sorted by word. Each word's tokens start at its cursor."""
    cdef Py_ssize_t position, index, last = ids.shape[0] - 1
    cdef int32_t[::1] places = np.empty(ids.shape[0], np.int32)
    with nogil:
        for position in range(ids.shape[0]):
            places[word_cursors[ids[position]]] = position
            word_cursors[ids[position]] += 1
        for index in range(ids.shape[0]):
            prefetch(&ids[0] + places[min(index + AHEAD, last)])
            position = places[index]
            _extend(&ids[0], position - 1, ids[position], &cursors[0], &befores[0], &suffixes[0])


def group(
    const int32_t[::1] ids, int length, contexts, int32_t[::1] befores, int32_t[::1] suffixes, int32_t[::1] starts,
    int32_t[::1] counts, int32_t[::1] cursors=None, int32_t[::1] longer_befores=None, int32_t[::1] longer_suffixes=None,
):
    """Merge sorted occurrences into n-grams of a `length`, in place: `befores` become the n-grams' last words.

    A context that does not end a sentence has exactly as many occurrences here as its own count. Given `cursors`, which
    hold where each first word's occurrences start, it also files those of the next length.
    """
    cdef const int32_t[::1] context_words = contexts.words, context_counts = contexts.counts
    cdef Py_ssize_t context, stop, index = 0, node = -1, last = befores.shape[0] - 1
    cdef Py_ssize_t first_initial = contexts.initial.start, last_initial = contexts.initial.stop
    cdef int32_t before, suffix, last_suffix, count = 0
    cdef bint extends, is_top = cursors is None
    with nogil:
        for context in range(context_words.shape[0]):
            starts[context] = node + 1
            stop = index + (context_counts[context] if context_words[context] != EOS else 0)
            extends = not (is_top or first_initial <= context < last_initial)
            last_suffix = -1
            while index < stop:
                prefetch(&ids[0] + befores[min(index + AHEAD, last)] + 1)
                before, suffix = befores[index], suffixes[index]
                node += suffix != last_suffix
                count = count * (suffix == last_suffix) + 1
                befores[node], suffixes[node], counts[node] = ids[before + length], suffix, count
                if extends:
                    _extend(&ids[0], before, node, &cursors[0], &longer_befores[0], &longer_suffixes[0])
                last_suffix = suffix
                index += 1
        starts[context_words.shape[0]] = node + 1


def tally(const int32_t[::1] values, int32_t[::1] totals):
    """Add to each total how often its index is among the values."""
    cdef Py_ssize_t index
    with nogil:
        for index in range(values.shape[0]):
            totals[values[index]] += 1
