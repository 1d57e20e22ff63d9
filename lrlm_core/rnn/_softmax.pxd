# One softmax over a contiguous block of output rows: either the classes, or the words of one class.

from libc.stdint cimport int32_t

from lrlm_core.rnn._linear cimport Rows


cdef struct Block:
    int size
    float* weights  # size rows
    float* biases
    float* squares  # Each row's sum of squared errors so far; NULL for plain SGD.
    float rate, bias_rate


# `scratch` holds (n + 2) * padded(size) floats. `predict` leaves there what `learn` needs.
cdef void predict(
    Rows rows, const Block* block, int n, const float* x, const int32_t* targets, float* scratch, float* log_probs
) noexcept nogil
cdef void learn(Rows rows, const Block* block, int n, const float* x, float* scratch, float* x_errors) noexcept nogil
