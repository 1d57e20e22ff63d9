"""A back-off model, a token at a time.

A state is the longest end of the history that can still change a score: an n-gram that has longer ones after it, or a
back-off weight. It is one integer, of the n-gram's index and its length, and zero for the empty history.
"""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport INFINITY, log10, pow
from libc.stdlib cimport calloc, free

from lrlm_core._support._native cimport SOURCE_DIGEST, prefetch
from lrlm_core.text._lexicon cimport BOS, EOS, Slot, Word, scan, slot_of

import numpy as np

from lrlm_core.errors import LrlmError

BUILT_FROM = SOURCE_DIGEST

cdef enum:
    BITS = 6  # For the length.
    LENGTH = 63
    WORD_END = -1  # As in tokens.py.
    DEEPEST = 64  # The pieces of a word that are shared with the next in a list.


cdef inline int32_t _child(const Order* longer, int64_t index, int32_t token) noexcept nogil:
    if not longer.starts:
        return -1
    cdef int32_t half, found = longer.starts[index], size = longer.starts[index + 1] - found
    if not size:
        return -1
    while size > 1:
        half = size >> 1
        prefetch(longer.words + found + (half >> 1))  # The next step's two choices.
        prefetch(longer.words + found + half + (half >> 1))
        found += half & -(longer.words[found + half] <= token)
        size -= half
    return found if longer.words[found] == token else -1


cdef inline float _backoff(const Order* orders, int64_t node) noexcept nogil:
    return orders[node & LENGTH].backoffs[node >> BITS] if orders[node & LENGTH].backoffs else 0


cdef inline bint _matters(const Order* orders, int64_t node) noexcept nogil:
    cdef const int32_t* starts = orders[(node & LENGTH) + 1].starts
    return starts != NULL and (starts[(node >> BITS) + 1] > starts[node >> BITS] or _backoff(orders, node) != 0)


cdef inline void _fetch_ahead(const Order* orders, int64_t state) noexcept nogil:
    """Start to load what the next move from a state will need, while the caller is busy in Python."""
    cdef const Order* order = &orders[state & LENGTH]
    cdef int64_t shorter, index = state >> BITS
    if state and order[1].starts:
        prefetch(order[1].words + (order[1].starts[index] + <int64_t>order[1].starts[index + 1] >> 1))
        prefetch(order.backoffs + index)
        shorter = order.links[index] - 1
        if shorter > 0:
            order = &orders[shorter & LENGTH]
            prefetch(order[1].starts + (shorter >> BITS))
            prefetch(order.backoffs + (shorter >> BITS))
            prefetch(order.links + (shorter >> BITS))


cdef const void* _address(array):
    return <const void*><size_t>array.ctypes.data if len(array) else NULL


cdef class Automaton:
    def __init__(self, levels, vocabulary):
        cdef Order* order
        self.levels = [
            [np.ascontiguousarray(part, kind) for part, kind in zip(vars(level).values(), "iiff")] for level in levels
        ]
        self.vocabulary, self.start = vocabulary, BOS << BITS | 1
        self.lexicon = None if vocabulary.subwords else vocabulary.lexicon
        for length, (starts, words, log_probs, backoffs) in enumerate(self.levels, 1):
            order = &self.orders[length]
            order.starts, order.words = <const int32_t*>_address(starts), <const int32_t*>_address(words)
            order.log_probs, order.backoffs = <const float*>_address(log_probs), <const float*>_address(backoffs)
            order.size = len(words)
            order.links = <int64_t*>calloc(order.size + 1, sizeof(int64_t))  # Pages cost nothing until they are used.
            order.endings = <float*>calloc(order.size + 1, sizeof(float))
            if not (order.links and order.endings):
                raise MemoryError

    def __dealloc__(self):
        for length in range(34):
            free(self.orders[length].links)
            free(self.orders[length].endings)

    cdef int _check(self, int64_t state) except -1:
        if state and not (state > 0 and state & LENGTH < 34 and state >> BITS < self.orders[state & LENGTH].size):
            raise LrlmError("that state is not one of this model's; start from its `begin`")
        return 0

    cdef int64_t move(self, int64_t state, int32_t token, double* log_prob) noexcept nogil:
        """The state after a token, whose score is added to `log_prob`."""
        cdef int32_t found = -1
        while state:
            found = _child(&self.orders[(state & LENGTH) + 1], state >> BITS, token)
            if found >= 0:
                break
            log_prob[0] += _backoff(self.orders, state)
            state = self._link(state)
        if not state:
            found = token
        cdef int length = (state & LENGTH) + 1
        cdef int64_t node = <int64_t>found << BITS | length
        cdef double unused = 0
        log_prob[0] += self.orders[length].log_probs[found]
        if length > 1 and not self.orders[length].links[found]:
            self.orders[length].links[found] = 1 + self.move(self._link(state), token, &unused)
        return node if _matters(self.orders, node) else self._link(node)

    cdef int64_t _link(self, int64_t node) noexcept nogil:
        """The state of an n-gram without its first word."""
        cdef int length = node & LENGTH
        cdef Order* order = &self.orders[length]
        cdef int64_t half, index = node >> BITS, context = 0, size
        cdef double unused = 0
        if length == 1:
            return 0
        if not order.links[index]:  # A state from another process has not been reached here, by `move`.
            size = self.orders[length - 1].size
            while size > 1:
                half = size >> 1
                context += half * (order.starts[context + half] <= index)
                size -= half
            self.move(context << BITS | length - 1, order.words[index], &unused)
        return order.links[index] - 1

    cdef int _need_endings(self) except -1:
        if not self.unigram_ending:
            self.boundary = self.vocabulary.boundary.view(np.uint8)
            self.unigram_ending = (10.0 ** self.levels[0][2][self.vocabulary.boundary].astype(float)).sum()
        return 0

    cdef double _ending(self, int64_t state) noexcept nogil:
        """The probability of all tokens that end a word: what the state's own n-grams hold, and the rest from below."""
        if not state:
            return self.unigram_ending
        cdef float* known = &self.orders[state & LENGTH].endings[state >> BITS]
        if known[0]:
            return known[0]
        cdef const Order* longer = &self.orders[(state & LENGTH) + 1]
        cdef int64_t gram, shorter = self._link(state)
        cdef double below, held = 0, rest = self._ending(shorter)
        if longer.starts:
            for gram in range(longer.starts[state >> BITS], longer.starts[(state >> BITS) + 1]):
                if self.boundary[longer.words[gram]]:
                    below = 0
                    self.move(shorter, longer.words[gram], &below)
                    held += pow(10, longer.log_probs[gram])
                    rest -= pow(10, below)
        known[0] = held + pow(10, _backoff(self.orders, state)) * max(rest, 0)
        return known[0]

    def advance(self, int64_t state, str word not None):
        """`Model.advance`."""
        cdef Py_ssize_t size
        cdef const uint8_t* text = <const uint8_t*>PyUnicode_AsUTF8AndSize(word, &size)
        cdef double log_prob = 0
        cdef int32_t token = BOS
        cdef Word key
        cdef Slot* slot
        self._check(state)
        if self.lexicon is not None and size and scan(text, text + size, &key) == text + size:
            slot = slot_of(&self.lexicon.table, &key)
            if slot.length or (text[0] != b"<" and self.vocabulary.preparation is None):
                token = slot.id if slot.length else 0
        if token != BOS:
            state = self.move(state, token, &log_prob)
        else:
            for token in self.vocabulary.ids_of_word(word):
                state = self.move(state, token, &log_prob)
        _fetch_ahead(self.orders, state)
        return log_prob, self.start if token == EOS else state

    def feed(self, int64_t state, int32_t token):
        """The state after a token. BOS starts afresh."""
        cdef double unused = 0
        self._check(state)
        if not 0 <= token < self.orders[1].size:
            raise IndexError(f"there is no token {token}")
        return self.start if token == BOS else self.move(state, token, &unused)

    def follow(self, int64_t start, runs, float[:, ::1] log_probs):
        """Fill in the scores of `Model.follow`, and return the state before the last run's last token."""
        cdef int64_t state, before = start
        cdef int32_t token
        cdef double log_prob
        cdef Py_ssize_t row, column
        self._check(start)
        self._need_endings()
        for row, run in enumerate(runs):
            state = start
            for column, token in enumerate(run):
                before, log_prob = state, 0
                if token == WORD_END:
                    log_prob = log10(self._ending(state))
                else:
                    state = self.move(state, token, &log_prob)
                log_probs[row, column] = log_prob
        return before

    def distribution(self, int64_t state, float[::1] log_probs):
        """Fill in every token's score."""
        cdef int64_t[34] states
        cdef float[35] costs  # Of backing off as far as each.
        cdef int depth = 0
        cdef int64_t gram
        cdef const Order* longer
        self._check(state)
        costs[0] = 0
        while state:
            states[depth], costs[depth + 1] = state, costs[depth] + _backoff(self.orders, state)
            state, depth = self._link(state), depth + 1
        for gram in range(self.orders[1].size):
            log_probs[gram] = self.orders[1].log_probs[gram] + costs[depth]
        for depth in range(depth - 1, -1, -1):
            state = states[depth]
            longer = &self.orders[(state & LENGTH) + 1]
            if longer.starts:
                for gram in range(longer.starts[state >> BITS], longer.starts[(state >> BITS) + 1]):
                    log_probs[longer.words[gram]] = longer.log_probs[gram] + costs[depth]

    def endings(self, const int32_t[::1] ids):
        """At each token of whole sentences, the log-probability that the word before it ends there."""
        cdef float[::1] log_totals = np.empty(ids.shape[0], np.float32)
        cdef int64_t place, state = self.start
        cdef double unused = 0
        self._need_endings()
        for place in range(ids.shape[0]):
            log_totals[place] = log10(self._ending(state))
            state = self.start if ids[place] == EOS else self.move(state, ids[place], &unused)
        return log_totals.base

    def likeliest(self, int64_t start, const int32_t[::1] pieces, const int64_t[::1] offsets, int count):
        """The places in a list of the likeliest next words, best first. Word i is pieces[offsets[i] : offsets[i + 1]].

        A word goes on from the pieces that it shares with the last, and is left once it falls behind the chosen.
        """
        cdef double[::1] best = np.full(count, -INFINITY)
        cdef int64_t[::1] chosen = np.full(count, -1, np.int64)
        cdef int64_t[DEEPEST + 1] states
        cdef double[DEEPEST + 1] totals
        cdef int32_t[DEEPEST] path
        cdef int64_t word, state, length, depth, rank, reached = 0
        cdef const int32_t* own
        cdef double total
        self._check(start)
        self._need_endings()
        states[0], totals[0] = start, 0
        for word in range(offsets.shape[0] - 1):
            own, length, depth = &pieces[offsets[word]], offsets[word + 1] - offsets[word], 0
            while depth < min(reached, length) and path[depth] == own[depth]:
                depth += 1
            state, total = states[depth], totals[depth]
            while depth < length and total > best[count - 1]:
                state = self.move(state, own[depth], &total)
                if depth < DEEPEST:
                    path[depth], states[depth + 1], totals[depth + 1], reached = own[depth], state, total, depth + 1
                depth += 1
            if total > best[count - 1]:
                total += log10(self._ending(state))
                rank = count
                while rank and total > best[rank - 1]:
                    rank -= 1
                    if rank + 1 < count:
                        best[rank + 1], chosen[rank + 1] = best[rank], chosen[rank]
                    best[rank], chosen[rank] = total, word
        return [word for word in chosen if word >= 0]
