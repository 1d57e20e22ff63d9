"""The output layer: a softmax over classes, and one over the words of each class. Threads share out these blocks."""

from libc.string cimport memcpy, memset

from lrlm_core._support._native cimport SOURCE_DIGEST, atomic_add
from lrlm_core.rnn._linear cimport padded
from lrlm_core.rnn._softmax cimport learn, predict

import numpy as np

from lrlm_core._support.arrays import aligned_zeros

BUILT_FROM = SOURCE_DIGEST


cdef class OutputLayer:
    def __init__(self, weights, shape, optimiser, bint batch_invariant):
        cdef int stride = weights.output.shape[1], tokens = shape.columns * shape.window
        sizes = np.diff(weights.class_starts)
        self.rows, self.chunk = Rows(weights.hidden, stride, batch_invariant), shape.chunk
        self.weights, self.biases = weights.output, weights.biases
        self.class_starts, self.classes = weights.class_starts, len(sizes)
        self.class_of = np.repeat(np.arange(self.classes, dtype=np.int32), sizes)
        self.training = optimiser is not None
        if self.training:
            self.adaptive, self.squares = optimiser.adaptive, optimiser.output_squares
            self.class_rate, self.word_rate, self.bias_rate = optimiser.rates[2:]
        self.inputs, self.class_errors, self.word_errors = aligned_zeros(3, tokens, stride)
        self.class_log_probs, self.word_log_probs = aligned_zeros(2, tokens)
        self.targets = np.zeros(tokens, np.int32)
        widest = padded(max(self.classes, sizes.max()))
        self.scratch = aligned_zeros(shape.lanes, (self.chunk + 2) * widest + padded(self.chunk))
        self.gathered = aligned_zeros(shape.lanes, 2 * self.chunk, stride)
        self.gathered_targets = np.zeros((shape.lanes, self.chunk), np.int32)
        self.by_class = np.zeros((shape.lanes, tokens), np.int32)
        self.class_ends = np.zeros((shape.lanes, self.classes + 2), np.int32)

    cdef void run(self, int lane, float rate) noexcept nogil:
        """The class softmax for all tokens, then each class's word softmax for its own, from the last class down."""
        cdef int32_t* ends = &self.class_ends[lane, 0]
        cdef int token, group, tokens = self.targets.shape[0]
        cdef long job
        memset(ends, 0, (self.classes + 2) * sizeof(int32_t))
        for token in range(tokens):
            if self.targets[token] >= 0:
                ends[self.class_of[self.targets[token]] + 2] += 1
        for group in range(self.classes):
            ends[group + 2] += ends[group + 1]
        for token in range(tokens):
            if self.targets[token] >= 0:
                group = self.class_of[self.targets[token]]
                self.by_class[lane, ends[group + 1]] = token
                ends[group + 1] += 1
        job = atomic_add(&self.next_block, 1)
        while job <= self.classes:
            if job == 0:
                self._class_softmax(lane, rate)
            else:
                group = self.classes - job
                self._word_softmax(
                    lane, group, &self.by_class[lane, 0] + ends[group], ends[group + 1] - ends[group], rate,
                )
            job = atomic_add(&self.next_block, 1)

    cdef Block _block(self, int first, int size, float rate, float own_rate) noexcept nogil:
        cdef float* squares = &self.squares[first] if self.adaptive else NULL
        cdef float* weights = &self.weights[first, 0]
        return Block(size, weights, &self.biases[first], squares, rate * own_rate, rate * self.bias_rate)

    cdef void _class_softmax(self, int lane, float rate) noexcept nogil:
        cdef Block block = self._block(self.class_starts[self.classes], self.classes, rate, self.class_rate)
        cdef int32_t* targets = &self.gathered_targets[lane, 0]
        cdef int i, n, first = 0, tokens = self.targets.shape[0]
        while first < tokens:
            n = min(self.chunk, tokens - first)
            for i in range(n):
                targets[i] = self.class_of[max(self.targets[first + i], 0)]
            predict(
                self.rows, &block, n, &self.inputs[first, 0], targets, &self.scratch[lane, 0],
                &self.class_log_probs[first],
            )
            if self.training:
                learn(
                    self.rows, &block, n, &self.inputs[first, 0], &self.scratch[lane, 0],
                    &self.class_errors[first, 0],
                )
            first += n

    cdef void _word_softmax(self, int lane, int group, const int32_t* members, int count, float rate) noexcept nogil:
        cdef int i, n, first = self.class_starts[group]
        cdef Block block = self._block(first, self.class_starts[group + 1] - first, rate, self.word_rate)
        cdef size_t row = self.rows.stride * sizeof(float)
        cdef int32_t* targets = &self.gathered_targets[lane, 0]
        cdef float* log_probs = &self.scratch[lane, self.scratch.shape[1] - self.chunk]
        if block.size == 1:
            for i in range(count):
                self.word_log_probs[members[i]] = 0
                if self.training:
                    memset(&self.word_errors[members[i], 0], 0, row)
            return
        while count:
            n = min(self.chunk, count)
            for i in range(n):
                memcpy(&self.gathered[lane, i, 0], &self.inputs[members[i], 0], row)
                targets[i] = self.targets[members[i]] - first
            predict(self.rows, &block, n, &self.gathered[lane, 0, 0], targets, &self.scratch[lane, 0], log_probs)
            for i in range(n):
                self.word_log_probs[members[i]] = log_probs[i]
            if self.training:
                learn(
                    self.rows, &block, n, &self.gathered[lane, 0, 0], &self.scratch[lane, 0],
                    &self.gathered[lane, self.chunk, 0],
                )
                for i in range(n):
                    memcpy(&self.word_errors[members[i], 0], &self.gathered[lane, self.chunk + i, 0], row)
            members += n
            count -= n
