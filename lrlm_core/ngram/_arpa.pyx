"""Parses and sorts the lines of an ARPA file's n-gram sections."""

from libc.math cimport INFINITY, pow
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from lrlm_core._support._native cimport SOURCE_DIGEST, prefetch
from lrlm_core._support._sorting cimport FEW_KEYS, insertion_sort
from lrlm_core.text._lexicon cimport AHEAD, Lexicon, Queue, enqueue

import numpy as np

BUILT_FROM = SOURCE_DIGEST

cdef enum:
    LF = 10
    SPACE = 32

cdef double[23] POWERS = [10.0 ** exponent for exponent in range(23)]


cdef inline const uint8_t* _skip_gap(const uint8_t* at) noexcept nogil:
    while at[0] <= SPACE and at[0] != LF:
        at += 1
    return at


cdef inline const uint8_t* _digits(const uint8_t* at, double* value) noexcept nogil:
    cdef uint64_t total = 0
    cdef int count = 0
    while <uint8_t>(at[count] - c'0') < 10 and count < 19:
        total = total * 10 + (at[count] - c'0')
        count += 1
    value[0] = total / POWERS[count]
    at += count
    while <uint8_t>(at[0] - c'0') < 10:
        at += 1
    return at


cdef inline const uint8_t* _number(const uint8_t* at, float* result) noexcept nogil:
    """Parse a decimal number, or -inf, in any locale; return NULL if there is none. -99 and below mean zero."""
    cdef bint negative = at[0] == c'-', small
    cdef double value = 0, fraction
    cdef int exponent = 0
    at += negative or at[0] == c'+'
    cdef const uint8_t* start = at
    while <uint8_t>(at[0] - c'0') < 10:
        value = value * 10 + (at[0] - c'0')
        at += 1
    if at[0] == c'.' and (at > start or <uint8_t>(at[1] - c'0') < 10):
        at = _digits(at + 1, &fraction)
        value += fraction
    if at == start:
        if not (negative and at[0] | 32 == c'i' and at[1] | 32 == c'n' and at[2] | 32 == c'f'):
            return NULL
        at, value = at + 3, 99
    elif at[0] | 32 == c'e':
        small = at[1] == c'-'
        at += 1 + (small or at[1] == c'+')
        if <uint8_t>(at[0] - c'0') >= 10:
            return NULL
        while <uint8_t>(at[0] - c'0') < 10:
            exponent = min(exponent * 10 + (at[0] - c'0'), 300)
            at += 1
        value *= pow(10, -exponent if small else exponent)
    if at[0] > SPACE or (value > 99 and not negative):
        return NULL
    result[0] = value if not negative else -INFINITY if value >= 99 else -value
    return at


def count_lines(const uint8_t[::1] text):
    cdef Py_ssize_t index, count = 0
    with nogil:
        for index in range(text.shape[0]):
            count += text[index] == LF
    return count


cdef enum Fault:
    NONE, BAD_PROBABILITY, POSITIVE, TOO_FEW_WORDS, BAD_BACKOFF

FAULTS = {
    BAD_PROBABILITY: "the line does not start with a log-probability",
    POSITIVE: "the log-probability is positive, which would be a probability above one",
    TOO_FEW_WORDS: "the line has too few words for its section",
    BAD_BACKOFF: "the line has too many words for its section, or a back-off weight that is not a number",
}


def parse(
    const uint8_t[::1] text, Lexicon lexicon, bint grow, int32_t[:, ::1] grams, float[::1] log_probs,
    float[::1] backoffs,
):
    """Parse lines that each end in LF into arrays with room for them all, skipping blank ones. An unlisted word is -1.

    Return the rows filled, then a message and its offset in `text` if a line is faulty.
    """
    cdef const uint8_t* at = &text[0]
    cdef const uint8_t* end = at + text.shape[0]
    cdef const uint8_t* line = at
    cdef Py_ssize_t row = 0, column
    cdef Queue queue
    cdef Fault fault = NONE
    queue.size = 0
    if (end - 1)[0] != LF:
        raise ValueError("the text must end a line")
    with nogil:
        while at < end and not fault:
            line = at
            at = _skip_gap(at)
            if at[0] == LF:
                at += 1
                continue
            at = _number(at, &log_probs[row])
            if at == NULL or log_probs[row] > 1e-4:
                fault = BAD_PROBABILITY if at == NULL else POSITIVE
                break
            for column in range(grams.shape[1]):
                at = _skip_gap(at)
                if at[0] == LF:
                    fault = TOO_FEW_WORDS
                    break
                at = enqueue(&lexicon.table, &queue, at, end, &grams[row, column])
                if queue.size == AHEAD:
                    lexicon.look_up(&queue, grow)
            if fault:
                break
            at = _skip_gap(at)
            backoffs[row] = 0
            if at[0] != LF:
                at = _number(at, &backoffs[row])
                if at == NULL or _skip_gap(at)[0] != LF:
                    fault = BAD_BACKOFF
                    break
                at = _skip_gap(at)
            at += 1
            row += 1
        lexicon.look_up(&queue, grow)
    return row, FAULTS.get(fault), line - &text[0]


def sort(const int32_t[::1] contexts, const int32_t[:] words, Py_ssize_t context_count):
    """Sort rows by context, then word: each context's start, the words, their rows, and a repeated row or -1."""
    cdef Py_ssize_t index, context, first, stop, size = contexts.shape[0], repeated = -1
    cdef int32_t[::1] cursors = np.zeros(context_count + 2, np.int32)
    keys_array = np.empty(size, np.uint64)
    cdef uint64_t[::1] keys = keys_array
    cdef int32_t[::1] sorted_words = np.empty(size, np.int32), rows = np.empty(size, np.int32)
    with nogil:
        for index in range(size):
            prefetch(&cursors[contexts[min(index + 32, size - 1)] + 2])
            cursors[contexts[index] + 2] += 1
        for context in range(context_count):
            cursors[context + 2] += cursors[context + 1]
        for index in range(size):
            prefetch(&cursors[contexts[min(index + 32, size - 1)] + 1])
            prefetch(&keys[0] + cursors[contexts[min(index + 16, size - 1)] + 1])
            keys[cursors[contexts[index] + 1]] = <uint64_t>words[index] << 32 | index
            cursors[contexts[index] + 1] += 1
        for context in range(context_count):
            first, stop = cursors[context], cursors[context + 1]
            if stop - first > FEW_KEYS:
                with gil:
                    keys_array[first:stop].sort()
            elif stop - first > 1:
                insertion_sort(&keys[first], stop - first)
            for index in range(first + 1, stop):
                if keys[index - 1] >> 32 == keys[index] >> 32:
                    repeated = <uint32_t>keys[index]
        for index in range(size):
            sorted_words[index], rows[index] = keys[index] >> 32, <uint32_t>keys[index]
    return cursors.base[: context_count + 1], sorted_words.base, rows.base, repeated
