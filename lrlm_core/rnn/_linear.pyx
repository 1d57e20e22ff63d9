"""Matrix products: BLAS on bands of the weights, or vectorised loops for very few rows."""

from cpython.pycapsule cimport PyCapsule_GetName, PyCapsule_GetPointer
from libc.string cimport memset

from lrlm_core._support._native cimport SOURCE_DIGEST, prefetch, vectorised

from lrlm_core.rnn.blas import sgemm_capsule

BUILT_FROM = SOURCE_DIGEST

ctypedef void (*Sgemm)(
    const char*, const char*, int*, int*, int*, float*, const float*, int*, const float*, int*, float*, float*, int*
) noexcept nogil

_capsule = sgemm_capsule()
cdef Sgemm sgemm = <Sgemm>PyCapsule_GetPointer(_capsule, PyCapsule_GetName(_capsule))

cdef enum:
    THIN = 2  # Rows. Loops are faster than BLAS on so few.
    THIN_IF_NARROW = 20  # Likewise, where a row fills one vector.
    SMALL = 1000000  # Multiplications. With AVX-512, OpenBLAS does a product of no more than this without packing.
    DOT_PRODUCTS = 1200  # For x wᵀ, it must also have no more results than this.
    WIDEST_BAND = 96
    AHEAD = 16  # Rows of weights fetched early: a large output layer is not in the cache.

cdef float ONE = 1, ZERO = 0


cdef inline int _band(Rows rows, int n, int m, int most_results) noexcept nogil:
    """How many rows of weights to give BLAS at a time: a small product's worth, unless packing them repays itself."""
    cdef int band = min(most_results, SMALL // rows.stride) // n
    return min(band, WIDEST_BAND) & -4 if band >= 16 and rows.stride > LANES else m


cdef vectorised _project_thin(
    int stride, int n, int m, const_floats x, const_floats w, floats out, int pitch,
) noexcept nogil:
    cdef Py_ssize_t i, j, k
    cdef float a, b, c, d
    cdef const float* row
    cdef const float* four
    for j in range(0, m - 3, 4):
        four = w + j * stride
        for k in range(4 * stride // LANES if j + AHEAD < m else 0):
            prefetch(four + AHEAD * stride + k * LANES)
        for i in range(n):
            row = x + i * stride
            a = b = c = d = 0
            for k in range(stride & -LANES):
                a += row[k] * four[k]
                b += row[k] * four[k + stride]
                c += row[k] * four[k + 2 * stride]
                d += row[k] * four[k + 3 * stride]
            out[i * pitch + j], out[i * pitch + j + 1], out[i * pitch + j + 2], out[i * pitch + j + 3] = a, b, c, d
    for j in range(m & -4, m):
        for i in range(n):
            out[i * pitch + j] = dot(stride, x + i * stride, w + j * stride)


cdef inline void _add_four(int stride, const float* g, const_floats four, floats target) noexcept nogil:
    cdef float a = g[0], b = g[1], c = g[2], d = g[3]
    cdef Py_ssize_t k
    for k in range(stride & -LANES):
        target[k] += a * four[k] + b * four[k + stride] + c * four[k + 2 * stride] + d * four[k + 3 * stride]


cdef vectorised _combine_thin(
    int stride, int n, int m, const_floats g, int pitch, const_floats w, floats x,
) noexcept nogil:
    cdef Py_ssize_t i, j
    memset(x, 0, <size_t>n * stride * sizeof(float))
    for j in range(0, m - 3, 4):
        for i in range(n):
            _add_four(stride, g + i * pitch + j, w + j * stride, x + i * stride)
    for j in range(m & -4, m):
        for i in range(n):
            add_scaled(stride, g[i * pitch + j], w + j * stride, x + i * stride)


cdef vectorised _add_outer_thin(
    int stride, int n, int m, const_floats g, int pitch, const_floats x, floats w,
) noexcept nogil:
    cdef Py_ssize_t i, j
    for j in range(m):
        for i in range(n):
            add_scaled(stride, g[i * pitch + j], x + i * stride, w + j * stride)


cdef void project(Rows rows, int n, int m, const float* x, const float* w, float* out, int pitch) noexcept nogil:
    """out = x wᵀ"""
    cdef int size, first = 0, band = _band(rows, n, m, DOT_PRODUCTS)
    if n <= THIN or rows.batch_invariant or (rows.stride == LANES and n <= THIN_IF_NARROW):
        _project_thin(rows.stride, n, m, x, w, out, pitch)
        return
    while first < m:
        size = min(band, m - first)
        sgemm(
            "T", "N", &size, &n, &rows.stride, &ONE, w + <Py_ssize_t>first * rows.stride, &rows.stride, x, &rows.stride,
            &ZERO, out + first, &pitch,
        )
        first += size


cdef void combine(Rows rows, int n, int m, const float* g, int pitch, const float* w, float* x) noexcept nogil:
    """x = g w"""
    cdef int size, first = 0, band = _band(rows, n, m, SMALL)
    if n <= THIN or rows.batch_invariant:
        _combine_thin(rows.stride, n, m, g, pitch, w, x)
        return
    while first < m:
        size = min(band, m - first)
        sgemm(
            "N", "N", &rows.stride, &n, &size, &ONE, w + <Py_ssize_t>first * rows.stride, &rows.stride, g + first,
            &pitch, &ONE if first else &ZERO, x, &rows.stride,
        )
        first += size


cdef void add_outer(Rows rows, int n, int m, const float* g, int pitch, const float* x, float* w) noexcept nogil:
    """w += gᵀ x"""
    cdef int size, first = 0, band = _band(rows, n, m, SMALL)
    if n <= THIN:
        _add_outer_thin(rows.stride, n, m, g, pitch, x, w)
        return
    while first < m:
        size = min(band, m - first)
        sgemm(
            "N", "T", &rows.stride, &size, &n, &ONE, x, &rows.stride, g + first, &pitch, &ONE,
            w + <Py_ssize_t>first * rows.stride, &rows.stride,
        )
        first += size
