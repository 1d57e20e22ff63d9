"""Batched look-ups in a sorted trie: many binary searches advance together, so that their cache misses overlap."""

from libc.stdint cimport int32_t

from lrlm_core._support._native cimport SOURCE_DIGEST, prefetch
from lrlm_core.text._lexicon cimport EOS

import numpy as np

BUILT_FROM = SOURCE_DIGEST

cdef enum:
    BATCH = 512


cdef void _children(
    const int32_t* starts, const int32_t* words, int count, const int32_t* contexts, const int32_t* wanted,
    int32_t* found,
) noexcept nogil:
    """found[i] = the n-gram that is contexts[i] followed by wanted[i], or -1. A context of -1 has none."""
    cdef int32_t[BATCH] sizes, live, searching
    cdef int i, j, lives = 0, searches = 0, unfinished
    cdef int32_t half
    for i in range(count):
        found[i] = -1
        live[lives] = i
        lives += contexts[i] >= 0
        prefetch(starts + contexts[i])
    count = 0
    for j in range(lives):
        i = live[j]
        sizes[i] = starts[contexts[i] + 1] - starts[contexts[i]]
        found[i] = starts[contexts[i]] if sizes[i] else -1
        prefetch(words + found[i] + (sizes[i] >> 1))
        live[count] = searching[searches] = i
        count += sizes[i] > 0
        searches += sizes[i] > 1
    while searches:
        unfinished = 0
        for j in range(searches):
            i = searching[j]
            half = sizes[i] >> 1
            found[i] += half & -(words[found[i] + half] <= wanted[i])
            sizes[i] -= half
            prefetch(words + found[i] + (sizes[i] >> 1))
            searching[unfinished] = i
            unfinished += sizes[i] > 1
        searches = unfinished
    for j in range(count):
        i = live[j]
        found[i] |= -(words[found[i]] != wanted[i])


def children(
    const int32_t[::1] starts, const int32_t[::1] words, const int32_t[::1] contexts, const int32_t[::1] wanted,
):
    """The n-gram that is each context followed by its wanted word, or -1."""
    cdef int32_t[::1] found = np.full(contexts.shape[0], -1, np.int32)
    cdef Py_ssize_t first = 0
    with nogil:
        while first < found.shape[0] and words.shape[0]:
            _children(
                &starts[0], &words[0], min(BATCH, found.shape[0] - first), &contexts[first], &wanted[first],
                &found[first],
            )
            first += BATCH
    return found.base


def raise_order(
    const int32_t[::1] starts, const int32_t[::1] words, const float[::1] log_probs, const float[::1] backoffs,
    const int32_t[::1] ids, int32_t[::1] nodes, int32_t after_end, float[::1] scores,
):
    """Take the scores of whole sentences from one order to the next.

    `nodes` holds the n-gram of the lower order that ends at each token, and is replaced by that of this order.
    `after_end` is the context of a sentence's first word. `backoffs` are the lower order's.
    """
    cdef int32_t[BATCH] contexts
    cdef int32_t carried = after_end
    cdef Py_ssize_t first = 0
    cdef int i, count
    with nogil:
        while first < ids.shape[0]:
            count = min(BATCH, ids.shape[0] - first)
            for i in range(count):
                contexts[i] = carried
                carried = after_end if ids[first + i] == EOS else nodes[first + i]
            _children(&starts[0], &words[0] if words.shape[0] else NULL, count, contexts, &ids[first], &nodes[first])
            for i in range(count):
                if nodes[first + i] >= 0:
                    scores[first + i] = log_probs[nodes[first + i]]
                elif contexts[i] >= 0:
                    scores[first + i] += backoffs[contexts[i]]
            first += count
