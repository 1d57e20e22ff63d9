"""Formats, parses and sorts the lines of an ARPA file's n-gram sections."""

from libc.math cimport INFINITY, fabs, pow
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from lrlm_core._support._native cimport SOURCE_DIGEST, prefetch
from lrlm_core.text._lexicon cimport AHEAD, Lexicon, Queue, enqueue

import numpy as np

BUILT_FROM = SOURCE_DIGEST

cdef enum:
    MOST_ORDERS = 64
    NUMBER_BYTES = 12  # -99.1234567, and a separator.
    BLOCK = 16  # Text is copied in blocks of this size, which may overrun; every buffer has that much to spare.
    TAB = 9
    LF = 10
    SPACE = 32

cdef uint32_t[10000] FOUR_DIGITS = np.frombuffer(
    (np.arange(10000)[:, None] // [1000, 100, 10, 1] % 10 + 48).astype(np.uint8), np.uint32
).tolist()
cdef double[23] POWERS = [10.0 ** exponent for exponent in range(23)]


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


cdef class Formatter:
    """Writes the n-grams of a trie's last given level."""

    cdef const int32_t* starts[MOST_ORDERS]
    cdef const int32_t* words[MOST_ORDERS]
    cdef const float[::1] log_probs, backoffs
    cdef const uint8_t[::1] text
    cdef const int64_t* offsets
    cdef Py_ssize_t order, longest_line
    cdef object levels, lexicon

    def __init__(self, levels, Lexicon lexicon):
        cdef const int32_t[::1] view
        self.levels, self.lexicon, self.order = levels, lexicon, len(levels)
        for index, level in enumerate(levels):
            view = level.starts
            self.starts[index] = &view[0]
            view = level.words
            self.words[index] = &view[0] if view.shape[0] else NULL
        self.log_probs, self.backoffs = levels[self.order - 1].log_probs, levels[self.order - 1].backoffs
        self.text, self.offsets = lexicon.text().replace(b"\n", b" ") + bytes(BLOCK), lexicon.table.offsets
        longest_word = np.diff(<int64_t[:len(lexicon) + 1]>lexicon.table.offsets).max()
        self.longest_line = 2 * NUMBER_BYTES + self.order * longest_word + 2 * BLOCK

    def lines(self, Py_ssize_t first, Py_ssize_t stop, uint8_t[::1] buffer):
        """Write n-grams from `first` until `stop` or a full buffer; return the next n-gram and the bytes written."""
        cdef Py_ssize_t[MOST_ORDERS] path  # The n-gram, and its context at each level.
        cdef Py_ssize_t[MOST_ORDERS + 1] spelt  # Where each word starts in `context`.
        cdef uint8_t[::1] context = np.empty(self.longest_line, np.uint8)
        cdef Py_ssize_t level, changed = 0, node = first, top = self.order - 1
        cdef uint8_t* out = &buffer[0]
        cdef uint8_t* full = out + buffer.shape[0] - self.longest_line
        cdef int32_t word
        path[top], spelt[0] = first, 0
        for level in range(top, 0, -1):
            path[level - 1] = np.searchsorted(self.levels[level].starts, np.int32(path[level]), "right") - 1
        with nogil:
            while node < stop and out <= full:
                path[top] = node
                level = top
                while level and self.starts[level][path[level - 1] + 1] <= path[level]:
                    while self.starts[level][path[level - 1] + 1] <= path[level]:
                        path[level - 1] += 1
                    level -= 1
                for changed in range(level if node > first else 0, top):
                    word = self.words[changed][path[changed]]
                    spelt[changed + 1] = self._put_word(&context[spelt[changed]], word) - &context[0]
                out = _put_number(out, self.log_probs[node])
                out[0] = TAB
                out = self._put_word(_put(out + 1, &context[0], spelt[top]), self.words[top][node])
                if not top or (self.backoffs.shape[0] and self.backoffs[node]):  # pyctcdecode needs a unigram's.
                    (out - 1)[0] = TAB
                    out = _put_number(out, self.backoffs[node] if self.backoffs.shape[0] else 0) + 1
                (out - 1)[0] = LF
                node += 1
        return node, out - &buffer[0]

    @property
    def least_buffer(self):
        return self.longest_line

    cdef inline uint8_t* _put_word(self, uint8_t* out, int32_t word) noexcept nogil:
        return _put(out, &self.text[self.offsets[word]], self.offsets[word + 1] - self.offsets[word])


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
    cdef Py_ssize_t index, context, first, stop, other, size = contexts.shape[0], repeated = -1
    cdef int32_t[::1] cursors = np.zeros(context_count + 2, np.int32)
    keys_array = np.empty(size, np.uint64)
    cdef uint64_t[::1] keys = keys_array
    cdef int32_t[::1] sorted_words = np.empty(size, np.int32), rows = np.empty(size, np.int32)
    cdef uint64_t key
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
            if stop - first > 48:
                with gil:
                    keys_array[first:stop].sort()
            for index in range(first + 1, stop):
                key, other = keys[index], index
                while other > first and keys[other - 1] > key:
                    keys[other] = keys[other - 1]
                    other -= 1
                keys[other] = key
                if other > first and keys[other - 1] >> 32 == key >> 32:
                    repeated = <uint32_t>key
        for index in range(size):
            sorted_words[index], rows[index] = keys[index] >> 32, <uint32_t>keys[index]
    return cursors.base[: context_count + 1], sorted_words.base, rows.base, repeated
