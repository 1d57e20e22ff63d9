"""Counts the n-grams of every order in sorted order, with one counting sort for each order and no hashing.

The occurrences of k-grams, in sorted order, are those of (k-1)-grams, in sorted order, stably sorted by the word before
them. That also tells each k-gram's suffix, which Kneser-Ney smoothing needs.
"""

from libc.stdint cimport int32_t

from lrlm_core._support._native cimport SOURCE_DIGEST, prefetch
from lrlm_core.text._lexicon cimport BOS, EOS

import numpy as np

BUILT_FROM = SOURCE_DIGEST

cdef enum:
    AHEAD = 16
    # The columns of an occurrence.
    BEFORE = 0  # The position of the token before the n-gram.
    SUFFIX = 1
    LAST_WORD = 2


def place_unigrams(const int32_t[::1] ids, int32_t[::1] cursors, int32_t[:, ::1] occurrences):
    """Sort the tokens by word. `cursors` holds where each word's occurrences start."""
    cdef Py_ssize_t position
    with nogil:
        for position in range(ids.shape[0]):
            occurrences[cursors[ids[position]], BEFORE] = position - 1
            cursors[ids[position]] += 1


def extend(
    const int32_t[::1] ids, const int32_t[::1] words, const int32_t[::1] counts, const int32_t[:, ::1] occurrences,
    Py_ssize_t first_node, Py_ssize_t last_node, Py_ssize_t index, int32_t[::1] cursors, int32_t[:, ::1] longer,
):
    """Put the word before it in front of each occurrence of a range of n-grams, whose first occurrence is `index`."""
    cdef Py_ssize_t node, slot, total = occurrences.shape[0]
    cdef int32_t before, word, _
    with nogil:
        for node in range(first_node, last_node):
            for _ in range(counts[node]):
                if index + AHEAD < total:
                    prefetch(&ids[0] + occurrences[index + AHEAD, BEFORE])
                before = occurrences[index, BEFORE]
                word = ids[before] if before >= 0 else EOS
                word = BOS if word == EOS else word
                slot = cursors[word]
                cursors[word] = slot + 1
                longer[slot, BEFORE], longer[slot, SUFFIX], longer[slot, LAST_WORD] = before - 1, node, words[node]
                index += 1


def group(const int32_t[::1] context_words, const int32_t[::1] context_counts, const int32_t[:, ::1] occurrences):
    """Merge sorted occurrences into n-grams: where each context's start, and their last words, suffixes and counts.

    A context that does not end a sentence has exactly as many occurrences here as its own count.
    """
    arrays = [np.empty(occurrences.shape[0] + 1, np.int32) for _ in range(3)]
    cdef int32_t[::1] words = arrays[0], suffixes = arrays[1], counts = arrays[2]
    cdef int32_t[::1] starts = np.empty(context_words.shape[0] + 1, np.int32)
    cdef Py_ssize_t context, stop, index = 0, node = -1
    cdef int32_t suffix, last_suffix, count = 0
    with nogil:
        for context in range(context_words.shape[0]):
            starts[context] = node + 1
            stop = index + (context_counts[context] if context_words[context] != EOS else 0)
            last_suffix = -1
            while index < stop:
                suffix = occurrences[index, SUFFIX]
                node += suffix != last_suffix
                count = count * (suffix == last_suffix) + 1
                words[node], suffixes[node], counts[node] = occurrences[index, LAST_WORD], suffix, count
                last_suffix = suffix
                index += 1
        starts[context_words.shape[0]] = node + 1
    return starts.base, arrays[0][: node + 1], arrays[1][: node + 1], arrays[2][: node + 1]


def tally(const int32_t[::1] values, Py_ssize_t size):
    """How often each of range(size) occurs."""
    cdef int32_t[::1] totals = np.zeros(size, np.int32)
    cdef Py_ssize_t index
    with nogil:
        for index in range(values.shape[0]):
            totals[values[index]] += 1
    return totals.base
