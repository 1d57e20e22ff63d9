# Words are runs of bytes above 0x20: ASCII white space and control characters separate them.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from lrlm_core._support._native cimport prefetch, trailing_zeros


cdef enum:  # As in tokens.py.
    BOS = 1
    EOS = 2


cdef struct Word:
    const uint8_t* start
    uint64_t head  # The first eight bytes, zero-padded, which settles most comparisons.
    uint64_t hash
    Py_ssize_t length


cdef struct Slot:
    uint64_t head
    uint32_t length  # Zero marks an empty slot.
    int32_t id


cdef struct Table:
    Slot* slots  # Open addressing; a power of two in size, and at most half full.
    int shift  # A word's first slot is its hash >> shift.
    uint8_t* text  # The words in id order, each followed by a newline.
    int64_t* offsets  # Word i is text[offsets[i] : offsets[i + 1] - 1].
    Py_ssize_t size, text_capacity


cdef enum:
    AHEAD = 128


cdef struct Queue:  # Words that wait to be looked up together, so that their cache misses overlap.
    Word[AHEAD] words
    int32_t* places[AHEAD]  # Where each one's id goes.
    int size


cdef class Lexicon:
    cdef Table table
    cdef int look_up(self, Queue* queue, bint grow) except -1 nogil
    cdef inline uint64_t _bytes_at(self, Py_ssize_t word, Py_ssize_t depth, int width) noexcept nogil
    cdef int _resize(self, int bits) except -1 nogil
    cdef int32_t _add(self, const Word* word) except -1 nogil


cdef inline const uint8_t* scan(const uint8_t* at, const uint8_t* end, Word* word) noexcept nogil:
    """Read the word that starts at `at`, eight bytes at a time, and return the position after it."""
    cdef uint64_t chunk, gaps, mixed = 0
    cdef int taken = 8
    word.start, word.head = at, 0
    while taken == 8:
        chunk = 0
        if end - at >= 8:
            memcpy(&chunk, at, 8)
        else:
            memcpy(&chunk, at, end - at)
        gaps = (chunk - 0x2121212121212121ULL) & ~chunk & 0x8080808080808080ULL
        if gaps:
            taken = trailing_zeros(gaps) >> 3
            chunk &= (1ULL << (8 * taken)) - 1
        if at == word.start:
            word.head = chunk
        mixed = ((mixed >> 29) ^ mixed ^ chunk) * 0x9E3779B97F4A7C15ULL
        at += taken
    word.length = at - word.start
    word.hash = mixed
    return at


cdef inline const uint8_t* enqueue(
    const Table* table, Queue* queue, const uint8_t* at, const uint8_t* end, int32_t* place,
) noexcept nogil:
    """Like `scan`, into a queue that has room."""
    at = scan(at, end, &queue.words[queue.size])
    prefetch(table.slots + (queue.words[queue.size].hash >> table.shift))
    queue.places[queue.size] = place
    queue.size += 1
    return at


cdef inline Slot* slot_of(const Table* table, const Word* word) noexcept nogil:
    """The slot that holds `word`, or the empty one where it belongs."""
    cdef uint64_t index = word.hash >> table.shift
    cdef Slot* slot = table.slots + index
    while slot.length:
        if slot.head == word.head and slot.length == word.length and (
            word.length <= 8 or memcmp(table.text + table.offsets[slot.id] + 8, word.start + 8, word.length - 8) == 0
        ):
            break
        index = (index + 1) & (~0ULL >> table.shift)
        slot = table.slots + index
    return slot
