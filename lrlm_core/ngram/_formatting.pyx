"""Formats the lines of an ARPA file's n-gram sections."""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from lrlm_core._support._native cimport SOURCE_DIGEST, prefetch
from lrlm_core.text._lexicon cimport Lexicon

import numpy as np

BUILT_FROM = SOURCE_DIGEST

cdef enum:
    NUMBER_BYTES = 12  # -99.1234567, and a separator.
    BLOCK = 32  # Text is copied in blocks of this size, which may overrun; every buffer has that much to spare.
    AHEAD = 16  # Lines.
    TAB = 9
    LF = 10

cdef uint32_t[10000] FOUR_DIGITS = np.frombuffer(
    (np.arange(10000)[:, None] // [1000, 100, 10, 1] % 10 + 48).astype(np.uint8), np.uint32
).tolist()


cdef inline uint8_t* _put_number(uint8_t* out, float value) noexcept nogil:
    """Seven decimals, which is all that a float32 logarithm holds. The range is ±99."""
    cdef uint32_t scaled = <uint32_t>(min(fabs(value), 99.0) * 1e7 + 0.5)
    cdef uint32_t whole = scaled // 10000000, fraction = scaled % 10000000
    out[0] = c'-'
    out += value < 0
    if whole >= 10:
        out[0] = c'0' + whole // 10
        out += 1
    out[0] = c'0' + whole % 10
    if not fraction:
        return out + 1
    memcpy(out + 1, &FOUR_DIGITS[fraction // 10000], 4)
    memcpy(out + 5, &FOUR_DIGITS[fraction % 10000], 4)
    out[1] = c'.'
    return out + 9


cdef inline uint8_t* _put(uint8_t* out, const uint8_t* text, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t done = 0
    while True:
        memcpy(out + done, text + done, BLOCK)
        done += BLOCK
        if done >= length:
            return out + length


cdef _move_to_contexts(const int32_t[::1] starts, int32_t[::1] nodes):
    """Replace sorted indices of n-grams with those of their contexts, with no branch that depends on the data."""
    cdef int32_t least = nodes[0], most = nodes[nodes.shape[0] - 1]
    cdef int32_t[::1] contexts = np.zeros(most - least + 1, np.int32)
    cdef Py_ssize_t index, context = starts.base.searchsorted(np.int32(least), "right")
    cdef int32_t total = context - 1
    with nogil:
        while starts[context] <= most:
            contexts[starts[context] - least] += 1
            context += 1
        for index in range(contexts.shape[0]):
            total += contexts[index]
            contexts[index] = total
        for index in range(nodes.shape[0]):
            nodes[index] = contexts[nodes[index] - least]


cdef class Formatter:
    cdef const uint8_t[::1] text  # The words, each followed by a space.
    cdef Lexicon lexicon

    def __init__(self, Lexicon lexicon):
        self.lexicon, self.text = lexicon, lexicon.text().replace(b"\n", b" ") + bytes(BLOCK)

    def lines(self, levels, span):
        """A (first, stop) range of the n-grams of the last of a trie's given levels."""
        cdef Py_ssize_t first = span[0], count = span[1] - first, order = len(levels), level, line, size = 0
        cdef const float[::1] log_probs = levels[order - 1].log_probs[first:], backoffs = levels[order - 1].backoffs
        cdef const int64_t* offsets = self.lexicon.table.offsets
        cdef const uint8_t* text = &self.text[0]
        cdef const int32_t[::1] words
        cdef int32_t[::1] nodes = np.arange(first, first + count, dtype=np.int32)
        cdef int32_t[:, ::1] grams = np.zeros((order, count + AHEAD), np.int32)
        cdef int32_t word
        cdef float backoff
        for level in range(order - 1, -1, -1):
            words = levels[level].words
            with nogil:
                for line in range(count):
                    grams[level, line] = word = words[nodes[line]]
                    size += offsets[word + 1] - offsets[word]
            if level:
                _move_to_contexts(levels[level].starts, nodes)
        cdef uint8_t[::1] buffer = np.empty(size + 2 * NUMBER_BYTES * count + BLOCK, np.uint8)
        cdef uint8_t* out = &buffer[0]
        with nogil:
            for line in range(count):
                prefetch(text + offsets[grams[order - 1, line + AHEAD]])
                out = _put_number(out, log_probs[line]) + 1
                (out - 1)[0] = TAB
                for level in range(order):
                    word = grams[level, line]
                    out = _put(out, text + offsets[word], offsets[word + 1] - offsets[word])
                backoff = backoffs[first + line] if backoffs.shape[0] else 0
                if backoff or order == 1:  # pyctcdecode needs a unigram's.
                    (out - 1)[0] = TAB
                    out = _put_number(out, backoff) + 1
                (out - 1)[0] = LF
        return buffer.base[: out - &buffer[0]].data
