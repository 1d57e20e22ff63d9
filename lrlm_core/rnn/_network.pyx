"""Runs the recurrent network over parallel streams of sentences, one window of time steps at a time.

A window is one batch. Each thread carries its own lane of streams forward; the threads then share out the softmax
blocks, which update in place; each carries its lane backward; and they share out the rows to update. No sum depends on
which thread did what, so a run repeats exactly.
"""

cimport cython
from libc.math cimport pow, sqrt, sqrtf
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memmove, memset

from lrlm_core._support._native cimport (
    SOURCE_DIGEST, atomic_add, const_floats, float_mode, floats, prefetch, set_float_mode, vectorised,
)
from lrlm_core.rnn._linear cimport LANES, Rows, add_outer, add_scaled, combine, dot, exp_clamped, project
from lrlm_core.rnn._output cimport OutputLayer
from lrlm_core.text._lexicon cimport BOS

import numpy as np

from lrlm_core._support.arrays import aligned_zeros

BUILT_FROM = SOURCE_DIGEST

cdef extern from "<sched.h>":
    int sched_yield() noexcept nogil

cdef enum:
    FLUSH_DENORMALS = 0x8040
    LARGEST_ERROR = 15  # Plain SGD clips what it carries back through time to this size, as RNNLM does.
    MASK_STARTS = 2048  # A dropout mask is a slice, from one of these starts, of one random vector.

MASK_LENGTH = MASK_STARTS  # Plus the stride.


cdef vectorised _activate(
    Rows rows, float centre, const_floats embedding, const_floats input_mask, floats state, const_floats output_mask,
    floats output,
) noexcept nogil:
    """state = sigmoid(state + embedding) - centre, with dropout on the way in and on the way to the output layer."""
    cdef int k
    cdef float value
    for k in range(rows.stride & -LANES):
        value = <float>1 / (<float>1 + exp_clamped(-state[k] - embedding[k] * input_mask[k])) - centre
        value = value if k < rows.width else <float>0
        state[k] = value
        output[k] = value * output_mask[k]


cdef vectorised _add_output_errors(
    int stride, const_floats of_class, const_floats of_word, const_floats mask, floats errors,
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(stride & -LANES):
        errors[k] += (of_class[k] + of_word[k]) * mask[k]


cdef vectorised _through_sigmoid(Py_ssize_t count, float centre, const_floats states, floats errors) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count & -LANES):
        errors[k] *= (states[k] + centre) * (<float>1 - centre - states[k])


cdef vectorised _clip(Py_ssize_t count, floats errors) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count & -LANES):
        errors[k] = max(<float>-LARGEST_ERROR, min(<float>LARGEST_ERROR, errors[k]))


cdef vectorised _update_embedding(
    int stride, float rate, float* square, floats errors, const_floats mask, floats row,
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(stride & -LANES):
        errors[k] *= mask[k]
    if square != NULL:
        square[0] += dot(stride, errors, errors)
        rate /= sqrtf(square[0])
    add_scaled(stride, rate, errors, row)


cdef vectorised _add(Py_ssize_t count, float scale, const_floats source, floats target) noexcept nogil:
    add_scaled(count, scale, source, target)


cdef vectorised _adam(
    Py_ssize_t count, float rate, const_floats gradient, floats mean, floats square, floats weights,
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count & -LANES):
        mean[k] += <float>0.1 * (gradient[k] - mean[k])
        square[k] += <float>0.01 * (gradient[k] * gradient[k] - square[k])
        weights[k] += rate * mean[k] / (sqrtf(square[k]) + <float>1e-8)


@cython.final
cdef class Runner:
    """The buffers for one shape of batch. With an optimiser it trains the weights in place, and without one it scores.

    A stream is a column of `inputs` (vocabulary ids; BOS resets the state) and of `targets` (output rows; when
    scoring, -1 asks for nothing). Token i of a window is stream i % streams, at step i // streams % window, of lane
    i // (streams * window).
    """

    cdef Rows rows
    cdef int lanes, streams, window, lookback
    cdef bint training, adaptive
    cdef float centre, start
    cdef long arrivals, updates
    # The model.
    cdef float[:, ::1] embeddings, recurrent
    cdef OutputLayer output
    # The optimiser.
    cdef float[::1] embedding_squares, input_masks, output_masks
    cdef float[:, ::1] mean, square
    cdef float embedding_rate, recurrent_rate
    # By lane, time step and stream. The first `lookback` steps are the end of the window before.
    cdef float[:, :, :, ::1] previous, states, errors
    cdef float[:, :, ::1] gradients
    # The streams.
    cdef const int32_t[:, ::1] inputs, targets
    cdef float[:, ::1] log_probs

    def __init__(self, weights, shape, optimiser=None, bint batch_invariant=False):
        cdef int stride = weights.recurrent.shape[1]
        self.rows = Rows(weights.hidden, stride, batch_invariant)
        self.lanes, self.streams, self.window, self.lookback, _ = shape
        self.centre, self.start = weights.centre, weights.start
        self.embeddings, self.recurrent = weights.embeddings, weights.recurrent
        self.output = OutputLayer(weights, shape, optimiser, batch_invariant)
        self.input_masks = self.output_masks = np.ones(MASK_STARTS + stride, np.float32)
        self.training = optimiser is not None
        if self.training:
            self.adaptive = optimiser.adaptive
            self.embedding_rate, self.recurrent_rate = optimiser.rates[:2]
            self.embedding_squares = optimiser.embedding_squares
            self.input_masks, self.output_masks = optimiser.input_masks, optimiser.output_masks
            self.mean, self.square = aligned_zeros(2, weights.hidden, stride)
            self.gradients = aligned_zeros(self.lanes, weights.hidden, stride)
        self.previous, self.states, self.errors = aligned_zeros(
            3, self.lanes, self.lookback + self.window, self.streams, stride
        )

    def load(self, inputs, targets):
        """Take new streams, of whole windows, and return the array that `run` fills with natural log-probabilities."""
        if inputs.shape != targets.shape or inputs.shape[1] != self.lanes * self.streams or len(inputs) % self.window:
            raise ValueError("the streams do not fit the batch")
        log_probs = np.zeros(inputs.shape, np.float32)
        self.inputs, self.targets, self.log_probs = inputs, targets, log_probs
        return log_probs

    def run(self, int lane, Py_ssize_t first, Py_ssize_t stop, float rate):
        """Run a range of windows, with every step size scaled by `rate`. All lanes must run at once, a thread each."""
        cdef Py_ssize_t index, step
        cdef unsigned int mode = float_mode()
        if stop * self.window > self.inputs.shape[0]:
            raise ValueError("the streams are too short")
        with nogil:
            set_float_mode(mode | FLUSH_DENORMALS)
            for index in range(first, stop):
                step = index * self.window
                self._forward(lane, step)
                if lane == 0:
                    self.output.next_block = 0
                    self.updates += 1
                self._meet()
                self.output.run(lane, rate)
                self._meet()
                self._record(lane, step)
                if self.training:
                    self._backward(lane, step)
                    self._meet()
                    self._update(lane, step, rate)
                    self._meet()
            set_float_mode(mode)

    cdef inline void _meet(self) noexcept nogil:
        cdef long goal
        if self.lanes > 1:
            goal = (atomic_add(&self.arrivals, 1) // self.lanes + 1) * self.lanes
            while atomic_add(&self.arrivals, 0) < goal:
                sched_yield()

    cdef inline const float* _mask(self, const float* masks, Py_ssize_t step, int column, int salt) noexcept nogil:
        cdef uint64_t key = <uint64_t>((step * self.inputs.shape[1] + column) * 2 + salt) * 0x9E3779B97F4A7C15ULL
        return masks + (((key ^ (key >> 32)) * 0xD6E8FEB86659FD93ULL) >> 40) % MASK_STARTS

    cdef void _forward(self, int lane, Py_ssize_t step) noexcept nogil:
        cdef int t, b, k, column, now, stride = self.rows.stride, last = self.lookback + self.window - 1
        cdef size_t slab = self.streams * stride * sizeof(float)
        cdef Py_ssize_t token = lane * self.window * self.streams
        if self.lookback:
            memmove(&self.states[lane, 0, 0, 0], &self.states[lane, self.window, 0, 0], self.lookback * slab)
            memmove(&self.previous[lane, 0, 0, 0], &self.previous[lane, self.window, 0, 0], self.lookback * slab)
        for t in range(self.window):
            now = self.lookback + t
            memcpy(&self.previous[lane, now, 0, 0], &self.states[lane, now - 1 if t else last, 0, 0], slab)
            for b in range(self.streams):
                column = lane * self.streams + b
                for k in range(stride // LANES):
                    prefetch(&self.embeddings[self.inputs[step + t, column], k * LANES])
                if self.inputs[step + t, column] == BOS:
                    for k in range(self.rows.width):
                        self.previous[lane, now, b, k] = self.start
            combine(
                self.rows, self.streams, self.rows.width, &self.previous[lane, now, 0, 0], stride,
                &self.recurrent[0, 0], &self.states[lane, now, 0, 0],
            )
            for b in range(self.streams):
                column = lane * self.streams + b
                _activate(
                    self.rows, self.centre, &self.embeddings[self.inputs[step + t, column], 0],
                    self._mask(&self.input_masks[0], step + t, column, 0), &self.states[lane, now, b, 0],
                    self._mask(&self.output_masks[0], step + t, column, 1), &self.output.inputs[token, 0],
                )
                self.output.targets[token] = self.targets[step + t, column]
                token += 1

    cdef void _record(self, int lane, Py_ssize_t step) noexcept nogil:
        cdef int t, column, token = lane * self.window * self.streams
        cdef float log_prob
        for t in range(self.window):
            for column in range(lane * self.streams, (lane + 1) * self.streams):
                log_prob = self.output.class_log_probs[token] + self.output.word_log_probs[token]
                self.log_probs[step + t, column] = log_prob
                token += 1

    cdef void _backward(self, int lane, Py_ssize_t step) noexcept nogil:
        """Errors at the hidden layer's inputs, back to `lookback` steps before the window, and their gradient."""
        cdef int now, t, b, column, token, stride = self.rows.stride, last = self.lookback + self.window - 1
        cdef int oldest = max(0, self.lookback - step)
        memset(&self.errors[lane, last, 0, 0], 0, self.streams * stride * sizeof(float))
        for now in range(last, oldest - 1, -1):
            t = now - self.lookback
            for b in range(self.streams):
                column = lane * self.streams + b
                if now < last and self.inputs[step + t + 1, column] == BOS:
                    memset(&self.errors[lane, now, b, 0], 0, stride * sizeof(float))
                if t >= 0:
                    token = (lane * self.window + t) * self.streams + b
                    _add_output_errors(
                        stride, &self.output.class_errors[token, 0], &self.output.word_errors[token, 0],
                        self._mask(&self.output_masks[0], step + t, column, 1), &self.errors[lane, now, b, 0],
                    )
            _through_sigmoid(
                self.streams * stride, self.centre, &self.states[lane, now, 0, 0], &self.errors[lane, now, 0, 0],
            )
            if now > oldest:
                project(
                    self.rows, self.streams, self.rows.width, &self.errors[lane, now, 0, 0], &self.recurrent[0, 0],
                    &self.errors[lane, now - 1, 0, 0], stride,
                )
                if not self.adaptive:
                    _clip(self.streams * stride, &self.errors[lane, now - 1, 0, 0])
        memset(&self.gradients[lane, 0, 0], 0, self.rows.width * stride * sizeof(float))
        add_outer(
            self.rows, (last + 1 - oldest) * self.streams, self.rows.width, &self.previous[lane, oldest, 0, 0], stride,
            &self.errors[lane, oldest, 0, 0], &self.gradients[lane, 0, 0],
        )

    cdef void _update(self, int lane, Py_ssize_t step, float rate) noexcept nogil:
        """Update this lane's share of the recurrent rows and of the embeddings, from every lane's errors."""
        cdef int other, t, b, word, column, stride = self.rows.stride
        cdef int first = self.rows.width * lane // self.lanes
        cdef Py_ssize_t count = (self.rows.width * (lane + 1) // self.lanes - first) * stride
        cdef float unbiased = sqrt(1 - pow(0.99, self.updates)) / (1 - pow(0.9, self.updates))
        if count:
            for other in range(1, self.lanes):
                _add(count, 1, &self.gradients[other, first, 0], &self.gradients[0, first, 0])
            if self.adaptive:
                _adam(
                    count, rate * self.recurrent_rate * unbiased, &self.gradients[0, first, 0], &self.mean[first, 0],
                    &self.square[first, 0], &self.recurrent[first, 0],
                )
            else:
                _add(count, rate * self.recurrent_rate, &self.gradients[0, first, 0], &self.recurrent[first, 0])
        for other in range(self.lanes):
            for t in range(max(-self.lookback, -step), self.window):
                for b in range(self.streams):
                    column = other * self.streams + b
                    word = self.inputs[step + t, column]
                    if self.lanes == 1 or word % self.lanes == lane:
                        _update_embedding(
                            stride, rate * self.embedding_rate,
                            &self.embedding_squares[word] if self.adaptive else NULL,
                            &self.errors[other, self.lookback + t, b, 0],
                            self._mask(&self.input_masks[0], step + t, column, 0),
                            &self.embeddings[word, 0],
                        )


def blend(average, weights, float share):
    """Move an array of averaged weights `share` of the way to the present ones."""
    cdef float[::1] target = average.reshape(-1)
    cdef const float[::1] source = weights.reshape(-1)
    with nogil:
        _blend(target.shape[0], share, &source[0], &target[0])


cdef vectorised _blend(Py_ssize_t count, float share, const_floats source, floats target) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        target[k] += share * (source[k] - target[k])
