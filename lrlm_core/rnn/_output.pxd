# The class-factored output layer, for one batch of tokens.

from libc.stdint cimport int32_t

from lrlm_core.rnn._linear cimport Rows
from lrlm_core.rnn._softmax cimport Block


cdef class OutputLayer:
    # By token of the batch. The caller fills the first two, and `run` the rest.
    cdef float[:, ::1] inputs
    cdef int32_t[::1] targets  # Output rows; when scoring, -1 asks for nothing.
    cdef float[::1] class_log_probs, word_log_probs
    cdef float[:, ::1] class_errors, word_errors
    cdef long next_block  # The caller zeroes this before each batch.

    cdef Rows rows
    cdef int classes, chunk
    cdef bint training, adaptive
    cdef float class_rate, word_rate, bias_rate
    cdef float[:, ::1] weights
    cdef float[::1] biases, squares
    cdef const int32_t[::1] class_starts, class_of
    # By lane.
    cdef float[:, ::1] scratch
    cdef float[:, :, ::1] gathered
    cdef int32_t[:, ::1] gathered_targets, by_class, class_ends

    cdef void run(self, int lane, float rate) noexcept nogil
    cdef Block _block(self, int first, int size, float rate, float own_rate) noexcept nogil
    cdef void _class_softmax(self, int lane, float rate) noexcept nogil
    cdef void _word_softmax(self, int lane, int group, const int32_t* members, int count, float rate) noexcept nogil
