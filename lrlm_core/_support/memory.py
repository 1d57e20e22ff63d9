"""Sparing a process the page faults that otherwise take a third of a short job's time."""

import ctypes
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4  # glibc's mallopt parameters.
_HUGE_PAGES, _PAGE = 14, 4096  # MADV_HUGEPAGE
_KEPT = 1 << 28


def reuse_freed_blocks() -> None:
    """Have glibc keep a stretch of heap, in huge pages, in place of mapping and unmapping each large array."""
    libc = ctypes.CDLL(None)
    if sys.platform != "linux" or not hasattr(libc, "mallopt"):
        return
    libc.mallopt(_TRIM_THRESHOLD, 2 * _KEPT)
    libc.mallopt(_MMAP_THRESHOLD, 1 << 25)
    libc.malloc.restype = ctypes.c_void_p
    libc.mallopt(_MMAP_MAX, 0)
    block = libc.malloc(_KEPT)  # Address space only: none of it is touched.
    libc.mallopt(_MMAP_MAX, 65536)
    if block:
        libc.madvise(ctypes.c_void_p(block + -block % _PAGE), ctypes.c_size_t(_KEPT - _PAGE), _HUGE_PAGES)
        libc.free(ctypes.c_void_p(block))
