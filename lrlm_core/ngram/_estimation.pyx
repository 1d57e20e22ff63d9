"""The passes over a level of n-grams that smoothing is made of. Context c has n-grams starts[c] to starts[c + 1]."""

from cython cimport floating
from libc.stdint cimport int32_t

from lrlm_core._support._native cimport SOURCE_DIGEST

import numpy as np

BUILT_FROM = SOURCE_DIGEST


def discount(
    const int32_t[::1] starts, const int32_t[::1] counts, const double[::1] discounts, const double[:] extra,
    floating[::1] shares, floating[::1] left,
):
    """Fill in each n-gram's discounted share of its context's total count, and the share that each context has left.

    A count c loses discounts[c], or the last discount if it is larger. `extra` is added to each context's total.
    """
    cdef Py_ssize_t context, node, last = discounts.shape[0] - 1
    cdef double total, lost, scale
    with nogil:
        for context in range(left.shape[0]):
            total = lost = extra[context]
            for node in range(starts[context], starts[context + 1]):
                total += counts[node]
                lost += discounts[min(counts[node], last)]
            scale = 1 / total if total else 0
            left[context] = lost * scale if starts[context] < starts[context + 1] else 1
            for node in range(starts[context], starts[context + 1]):
                shares[node] = (counts[node] - discounts[min(counts[node], last)]) * scale


def interpolate(
    const int32_t[::1] starts, const int32_t[::1] suffixes, floating[::1] left, floating[::1] lower,
    floating[::1] shares,
):
    """Add to each share its context's `left` times the probability of its suffix."""
    cdef Py_ssize_t context, node
    with nogil:
        for context in range(left.shape[0]):
            for node in range(starts[context], starts[context + 1]):
                shares[node] += left[context] * lower[suffixes[node]]


def context_sums(const int32_t[::1] starts, values):
    cdef const double[::1] terms = np.ascontiguousarray(values, np.float64)
    cdef double[::1] sums = np.zeros(starts.shape[0] - 1)
    cdef Py_ssize_t context, node
    with nogil:
        for context in range(sums.shape[0]):
            for node in range(starts[context], starts[context + 1]):
                sums[context] += terms[node]
    return sums.base
