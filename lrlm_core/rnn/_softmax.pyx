"""The forward pass, gradient and in-place update of one softmax block. Errors point uphill in log-likelihood."""

from libc.math cimport logf, sqrtf
from libc.string cimport memset

from lrlm_core._support._native cimport SOURCE_DIGEST, const_floats, floats, vectorised
from lrlm_core.rnn._linear cimport LANES, add_outer, combine, exp_clamped, padded, project

BUILT_FROM = SOURCE_DIGEST


cdef vectorised _to_errors(
    int n, int pitch, int size, floats logits, const_floats biases, const int32_t* targets, floats log_probs
) noexcept nogil:
    """Turn each row of logits into one-hot minus softmax. Exponents are taken from the target's, not the largest."""
    cdef Py_ssize_t i
    cdef int j
    cdef float* row
    cdef float shift, total, value
    for i in range(n):
        row = logits + i * pitch
        shift = row[targets[i]] + biases[targets[i]]
        total = 0
        for j in range(pitch & -LANES):
            value = exp_clamped(row[j] + biases[j] - shift)
            value = value if j < size else <float>0
            row[j] = value
            total += value
        value = <float>-1 / total
        for j in range(pitch & -LANES):
            row[j] *= value
        row[targets[i]] += <float>1
        log_probs[i] = -logf(total)


cdef vectorised _to_steps(
    const Block* block, int n, int pitch, floats errors, floats sums, floats steps,
) noexcept nogil:
    """Scale each column of errors by its row's step size, and update the biases."""
    cdef Py_ssize_t i, j
    cdef float* squares = block.squares
    cdef float* biases = block.biases
    cdef float rate = block.rate, bias_rate = block.bias_rate
    memset(sums, 0, pitch * sizeof(float))
    memset(steps, 0, pitch * sizeof(float))
    for i in range(n):
        for j in range(pitch & -LANES):
            sums[j] += errors[i * pitch + j]
            steps[j] += errors[i * pitch + j] * errors[i * pitch + j]
    if squares == NULL:
        for j in range(block.size):
            steps[j] = 1
    else:
        for j in range(block.size):
            squares[j] += steps[j]
            steps[j] = <float>1 / sqrtf(squares[j])
    for j in range(block.size):
        biases[j] += bias_rate * steps[j] * sums[j]
    for i in range(n):
        for j in range(pitch & -LANES):
            errors[i * pitch + j] *= rate * steps[j]


cdef void predict(
    Rows rows, const Block* block, int n, const float* x, const int32_t* targets, float* scratch, float* log_probs
) noexcept nogil:
    cdef int pitch = padded(block.size)
    project(rows, n, block.size, x, block.weights, scratch, pitch)
    _to_errors(n, pitch, block.size, scratch, block.biases, targets, log_probs)


cdef void learn(Rows rows, const Block* block, int n, const float* x, float* scratch, float* x_errors) noexcept nogil:
    cdef int pitch = padded(block.size)
    cdef float* spare = scratch + <Py_ssize_t>n * pitch
    combine(rows, n, block.size, scratch, pitch, block.weights, x_errors)
    _to_steps(block, n, pitch, scratch, spare, spare + pitch)
    add_outer(rows, n, block.size, scratch, pitch, x, block.weights)
