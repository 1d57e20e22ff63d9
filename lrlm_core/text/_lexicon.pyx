"""Interning of words straight from UTF-8 bytes, with no Python object per token."""

import numpy as np

from libc.stdlib cimport calloc, free, realloc

from lrlm_core._support._native cimport SOURCE_DIGEST, prefetch
from lrlm_core._support._sorting cimport FEW_KEYS, insertion_sort

BUILT_FROM = SOURCE_DIGEST

cdef enum:
    CACHED = 1 << 15  # The text of fewer words than this stays in the cache.


cdef void* _enough(void* memory) except NULL nogil:
    if memory == NULL:
        with gil:
            raise MemoryError()
    return memory


cdef class Lexicon:
    """Distinct words, numbered in the order in which they were added."""

    def __cinit__(self, const uint8_t[::1] words):
        """Start from distinct words, each followed by a newline."""
        cdef Py_ssize_t index, count = 512
        for index in range(words.shape[0]):
            count += words[index] == 10
        self._resize(int(2 * count - 1).bit_length())
        self.table.offsets[0] = 0
        if len(self.intern(words, True, False)) != self.table.size:
            raise ValueError("a word is listed twice")

    def __dealloc__(self):
        free(self.table.slots)
        free(self.table.text)
        free(self.table.offsets)

    def __len__(self):
        return self.table.size

    def __getitem__(self, Py_ssize_t index):
        if not 0 <= index < self.table.size:
            raise IndexError(index)
        return self.table.text[self.table.offsets[index] : self.table.offsets[index + 1] - 1].decode()

    def __reduce__(self):
        return Lexicon, (self.text(),)

    def text(self):
        """The words in id order, each followed by a newline."""
        return self.table.text[: self.table.offsets[self.table.size]] if self.table.size else b""

    def subset(self, const int64_t[::1] ids):
        """A lexicon of these words, in this order."""
        cdef const int64_t* offsets = self.table.offsets
        cdef uint8_t[::1] text = np.empty(offsets[self.table.size], np.uint8)
        cdef Py_ssize_t index, word, used = 0
        for index in range(ids.shape[0]):
            word = ids[index]
            memcpy(&text[used], self.table.text + offsets[word], offsets[word + 1] - offsets[word])
            used += offsets[word + 1] - offsets[word]
        return Lexicon(text[:used])

    def in_order(self, const int64_t[::1] ids):
        """The ids of distinct words, sorted by the words' code points."""
        cdef int64_t[::1] order = np.array(ids)
        cdef uint64_t[::1] keys = np.empty(ids.shape[0], np.uint64)
        cdef Py_ssize_t first, stop, depth, index, end
        cdef uint64_t mask
        # Each range agrees in its first `depth` bytes. A key is as many more as fit beside a word's id.
        cdef int id_bits = int(self.table.size).bit_length(), width = (64 - id_bits) // 8
        waiting, mask = [(0, ids.shape[0], 0)], (1ULL << id_bits) - 1
        while waiting:
            first, stop, depth = waiting.pop()
            for index in range(first, stop):
                keys[index] = self._bytes_at(order[index], depth, width) << id_bits | order[index]
            if stop - first > FEW_KEYS:
                keys.base[first:stop].sort()
            elif stop > first:
                insertion_sort(&keys[first], stop - first)
            index = first
            for end in range(first + 1, stop + 1):
                order[end - 1] = keys[end - 1] & mask
                if end == stop or (keys[end] ^ keys[index]) > mask:
                    if end - index > 1:
                        waiting.append((index, end, depth + width))
                    index = end
        return order.base

    cdef inline uint64_t _bytes_at(self, Py_ssize_t word, Py_ssize_t depth, int width) noexcept nogil:
        """Some bytes of a word, as a number that sorts as they do. Those past its end are zero."""
        cdef Py_ssize_t at, start = self.table.offsets[word] + depth, end = self.table.offsets[word + 1] - 1
        cdef uint64_t value = 0
        for at in range(start, start + width):
            value = value << 8 | (self.table.text[at] if at < end else 0)
        return value

    cdef int _resize(self, int bits) except -1 nogil:
        cdef Table* table = &self.table
        cdef Word word
        cdef int32_t i
        table.offsets = <int64_t*>_enough(realloc(table.offsets, ((1ULL << bits) // 2 + 1) * sizeof(int64_t)))
        cdef Slot* slots = <Slot*>_enough(calloc(1ULL << bits, sizeof(Slot)))
        free(table.slots)
        table.slots, table.shift = slots, 64 - bits
        for i in range(table.size):
            scan(table.text + table.offsets[i], table.text + table.offsets[table.size], &word)
            slot_of(table, &word)[0] = Slot(word.head, word.length, i)
        return 0

    cdef int32_t _add(self, const Word* word) except -1 nogil:
        cdef Table* table = &self.table
        cdef int32_t new = table.size
        cdef int64_t used = table.offsets[new]
        if <uint64_t>new > (~0ULL >> table.shift) // 2:
            self._resize(64 - table.shift + 2)
        if used + word.length + 1 > table.text_capacity:
            table.text = <uint8_t*>_enough(realloc(table.text, 2 * (used + word.length + 1)))
            table.text_capacity = 2 * (used + word.length + 1)
        memcpy(table.text + used, word.start, word.length)
        table.text[used + word.length] = 10
        table.offsets[new + 1] = used + word.length + 1
        table.size += 1
        slot_of(table, word)[0] = Slot(word.head, word.length, new)
        return new

    cdef int look_up(self, Queue* queue, bint grow) except -1 nogil:
        """Empty the queue. A new word is added if `grow`, and gets -1 otherwise."""
        cdef Table* table = &self.table
        cdef Slot* slot
        cdef int i
        if table.size > CACHED:
            for i in range(queue.size):
                prefetch(table.offsets + table.slots[queue.words[i].hash >> table.shift].id)
            for i in range(queue.size):
                prefetch(table.text + table.offsets[table.slots[queue.words[i].hash >> table.shift].id] + 8)
        for i in range(queue.size):
            slot = slot_of(table, &queue.words[i])
            queue.places[i][0] = slot.id if slot.length else self._add(&queue.words[i]) if grow else -1
        queue.size = 0
        return 0

    def intern(self, const uint8_t[::1] text, bint grow, bint line_ends):
        """The id of each word in `text`. A new word is added if `grow`, and is -1 otherwise.

        With `line_ends`, each LF, CRLF or CR gives the id EOS, and so does the end of an unfinished last line.
        """
        result = np.empty(text.shape[0] + 1, np.int32)  # Pages that are never written cost nothing.
        cdef int32_t[::1] ids = result
        cdef const uint8_t* at = &text[0] if text.shape[0] else NULL
        cdef const uint8_t* end = at + text.shape[0]
        cdef Queue queue
        cdef Py_ssize_t count = 0
        queue.size = 0
        with nogil:
            while at < end:
                while at < end and queue.size < AHEAD:
                    if at[0] > 32:
                        at = enqueue(&self.table, &queue, at, end, &ids[count])
                        count += 1
                        if at == end:
                            break
                    if at[0] != 32 and line_ends and (at[0] == 10 or (at[0] == 13 and (at + 1 == end or at[1] != 10))):
                        ids[count] = EOS
                        count += 1
                    at += 1
                self.look_up(&queue, grow)
            if line_ends and text.shape[0] and (end - 1)[0] != 10 and (end - 1)[0] != 13:
                ids[count] = EOS
                count += 1
        ids = None
        result.resize(count, refcheck=False)
        return result
