from libc.stdint cimport int32_t, int64_t, uint8_t

from lrlm_core.text._lexicon cimport Lexicon


cdef struct Order:  # As `Level` in trie.py. A pointer is NULL where it would have nothing to point to.
    const int32_t* starts
    const int32_t* words
    const float* log_probs
    const float* backoffs
    int64_t size
    # For each n-gram, found when first needed, and zero until then:
    int64_t* links  # One more than the state that it backs off to.
    float* endings


cdef class Automaton:
    cdef Order[34] orders  # By the length of their n-grams.
    cdef const uint8_t[::1] boundary
    cdef double unigram_ending
    cdef Lexicon lexicon
    cdef object levels, vocabulary
    cdef readonly int64_t start

    cdef int64_t move(self, int64_t state, int32_t token, double* log_prob) noexcept nogil
    cdef int64_t _link(self, int64_t node) noexcept nogil
    cdef double _ending(self, int64_t state) noexcept nogil
    cdef int _check(self, int64_t state) except -1
    cdef int _need_endings(self) except -1
