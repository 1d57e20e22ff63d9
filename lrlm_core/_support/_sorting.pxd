from libc.stdint cimport uint64_t

cdef enum:
    FEW_KEYS = 40  # So few are sorted sooner here than by a call to NumPy.


cdef inline void insertion_sort(uint64_t* keys, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t index, place
    cdef uint64_t key
    for index in range(1, count):
        key, place = keys[index], index
        while place and keys[place - 1] > key:
            keys[place] = keys[place - 1]
            place -= 1
        keys[place] = key
