# Products of float32 matrices, and the elementary functions, for the recurrent kernels.
#
# A row of hidden-layer width is `stride` floats long: `width` values, then zeros up to a multiple of LANES. Loops run
# over the whole stride, so none has a remainder.

from libc.stdint cimport int32_t
from libc.string cimport memcpy

from lrlm_core._support._native cimport const_floats, floats

cdef enum:
    LANES = 16


cdef struct Rows:
    int width, stride
    bint batch_invariant  # Keep off BLAS, whose last bits depend on the neighbouring rows.


# x is n rows and w is m rows, of hidden-layer width; out and g are n by m, with rows `pitch` apart.
cdef void project(Rows rows, int n, int m, const float* x, const float* w, float* out, int pitch) noexcept nogil
cdef void combine(Rows rows, int n, int m, const float* g, int pitch, const float* w, float* x) noexcept nogil
cdef void add_outer(Rows rows, int n, int m, const float* g, int pitch, const float* x, float* w) noexcept nogil


cdef inline int padded(int count) noexcept nogil:
    return (count + LANES - 1) & -LANES


cdef inline float exp_clamped(float x) noexcept nogil:
    """exp(x) to a relative 3e-7, for x clamped to [-80, 80], in a form that vectorises. NaN stays NaN."""
    x = <float>-80 if x < <float>-80 else x
    x = <float>80 if x > <float>80 else x
    cdef float octaves = x * <float>1.4426950408889634
    cdef int32_t biased = <int32_t>(octaves + <float>127.5)
    cdef float r = (octaves - <float>(biased - 127)) * <float>0.6931471805599453
    cdef float power
    biased <<= 23
    memcpy(&power, &biased, 4)
    return power * (<float>1 + r * (<float>1 + r * (<float>0.5 + r * (
        <float>(1. / 6) + r * (<float>(1. / 24) + r * (<float>(1. / 120) + r * <float>(1. / 720)))))))


cdef inline float dot(int stride, const_floats a, const_floats b) noexcept nogil:
    cdef float total = 0
    cdef Py_ssize_t k
    for k in range(stride & -LANES):
        total += a[k] * b[k]
    return total


cdef inline void add_scaled(int stride, float scale, const_floats source, floats target) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(stride & -LANES):
        target[k] += scale * source[k]
