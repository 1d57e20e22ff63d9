"""CTC prefix beam search (Hannun et al. 2014), led by an n-gram model of letters.

A prefix is a node in a tree of labels. Its probability is summed over its alignments, apart for those that end in a
blank and in a label, and includes its language-model score and its bonuses. Label 0 is the blank and 1 the space.
"""

from libc.math cimport INFINITY, M_LN10, exp, log
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free, realloc

from lrlm_core._support._native cimport SOURCE_DIGEST
from lrlm_core.ngram._automaton cimport Automaton
from lrlm_core.text._lexicon cimport EOS

import numpy as np

BUILT_FROM = SOURCE_DIGEST

cdef enum:
    BLANK = 0
    SPACE = 1

cdef double LEAST = -99 * M_LN10  # What a step with no probability costs, so that there is always a result.


cdef struct Prefix:
    int32_t parent, child, sibling, label, letters, words
    int64_t state  # Of the model of letters.
    int64_t word_state
    double score  # The language model's, in nats.
    double spelling  # The part of it for the letters of the unfinished word.
    double gain  # What its last label's score and bonus multiply its probability by.
    double blank, voiced  # Its probability so far.
    double next_blank, next_voiced
    int64_t frame  # Of those last two.


cdef double _select(double* values, Py_ssize_t size, Py_ssize_t rank) noexcept nogil:
    """The value that has this rank, from the largest."""
    cdef Py_ssize_t low = 0, high = size - 1, i, j
    cdef double pivot
    while low < high:
        pivot, i, j = values[rank], low, high
        while i <= j:
            while values[i] > pivot:
                i += 1
            while values[j] < pivot:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
        if j < rank:
            low = i
        if rank < i:
            high = j
    return values[rank]


cdef class Search:
    """`tokens` has each label's tokens in the model of `letters`, padded with -1.

    If `word_score` is given, that model knows only single words. At a word's end its score then gives way to
    `word_score(state, labels, spelling)`, which returns the word's score and the next state. With no labels, it ends
    the sentence.
    """

    cdef Automaton letters
    cdef const int32_t[:, ::1] tokens
    cdef object word_score
    cdef int64_t first_word_state, first_state
    cdef double first_score, lm_weight, word_bonus, letter_bonus
    cdef Prefix* tree
    cdef Py_ssize_t size, room

    def __init__(self, Automaton letters, tokens, word_score, int64_t first_word_state):
        self.letters, self.tokens = letters, tokens
        self.word_score, self.first_word_state = word_score, first_word_state
        self.first_state = self._move(letters.start, SPACE, &self.first_score)

    def __dealloc__(self):
        free(self.tree)

    cdef int64_t _move(self, int64_t state, int32_t label, double* score) noexcept:
        cdef double log_prob = 0
        cdef Py_ssize_t index
        for index in range(self.tokens.shape[1]):
            if self.tokens[label, index] >= 0:
                state = self.letters.move(state, self.tokens[label, index], &log_prob)
        score[0] = max(log_prob * M_LN10, LEAST)
        return state

    cdef double _end(self, int64_t state) noexcept:
        cdef double log_prob = 0
        self.letters.move(state, EOS, &log_prob)
        return max(log_prob * M_LN10, LEAST)

    cdef str _labels(self, int32_t node, bint last_word):
        """As one character for each label."""
        labels = []
        while node and not (last_word and self.tree[node].label == SPACE):
            labels.append(chr(self.tree[node].label))
            node = self.tree[node].parent
        labels.reverse()
        return "".join(labels)

    cdef int32_t _add(self) except -1:
        cdef Prefix* larger
        cdef Py_ssize_t room
        if self.size == self.room:
            room = 2 * self.room + 1024
            larger = <Prefix*>realloc(self.tree, room * sizeof(Prefix)) if self.room < 1 << 29 else NULL
            if not larger:
                raise MemoryError
            self.tree, self.room = larger, room
        self.size += 1
        return self.size - 1

    cdef int32_t _longer(self, int32_t parent, int32_t label) except -1:
        cdef int32_t node = self.tree[parent].child
        cdef double score
        while node and self.tree[node].label != label:
            node = self.tree[node].sibling
        if node:
            return node
        node = self._add()
        cdef Prefix* new = &self.tree[node]
        new[0] = self.tree[parent]
        new.parent, new.sibling, new.child, new.label, new.frame = parent, new.child, 0, label, -1
        self.tree[parent].child = node
        if label == SPACE and self.word_score is not None:
            score, new.word_state = self.word_score(
                new.word_state, self._labels(parent, True), self.first_score + new.spelling + self._end(new.state)
            )
            score = max(score - new.spelling, LEAST)
            new.state, new.spelling = self.first_state, 0
        else:
            new.state = self._move(new.state, label, &score)
            new.spelling += score
        new.score += score
        new.letters += label != SPACE
        new.words += label == SPACE
        score = self.lm_weight * score + (self.word_bonus if label == SPACE else self.letter_bonus)
        new.gain = exp(min(max(score, -300), 300))
        return node

    def run(self, const float[:, ::1] frames, weights, Py_ssize_t width, double label_margin, double margin):
        """The prefixes that last to the end: labels, acoustic score and language-model score, in nats.

        `frames` holds probabilities. The margins are in nats: below a frame's best label, and below the best prefix.
        """
        cdef Py_ssize_t labels = frames.shape[1], frame, i, k, kept = 1, touched, chosen
        cdef int32_t[::1] beam = np.zeros(width, np.int32), likely = np.empty(labels, np.int32)
        cdef int32_t[::1] seen = np.empty(width * labels, np.int32)
        cdef double[::1] totals = np.empty(width * labels)
        cdef double best, least, whole, amount, log_scale = 0, label_share = exp(-label_margin), share = exp(-margin)
        cdef const float* heard
        cdef int32_t node, longer, label
        cdef Prefix* prefix
        self.lm_weight, self.word_bonus, self.letter_bonus = weights
        self.size = 0
        self._add()
        self.tree[0] = Prefix(0, 0, 0, SPACE, 0, 0, self.first_state, self.first_word_state, 0, 0, 1, 1, 0, 0, 0, -1)
        for frame in range(frames.shape[0]):
            heard, best, chosen, touched = &frames[frame, 0], 0, 0, 0
            for k in range(labels):
                best = max(best, heard[k])
            least = best * label_share
            for k in range(1, labels):
                likely[chosen] = k
                chosen += heard[k] > least
            for i in range(kept):  # A blank, the last label again, or a further space leaves the prefix as it is.
                prefix = &self.tree[beam[i]]
                whole = prefix.blank + prefix.voiced
                prefix.next_blank, prefix.frame = whole * heard[BLANK], frame
                prefix.next_voiced = (whole if prefix.label == SPACE else prefix.voiced) * heard[prefix.label]
                seen[touched] = beam[i]
                touched += 1
            least = best * share  # The best prefix has the probability one.
            for i in range(kept):
                node = beam[i]
                for k in range(chosen):
                    label, prefix = likely[k], &self.tree[node]
                    amount = (prefix.blank if label == prefix.label else prefix.blank + prefix.voiced) * heard[label]
                    if amount <= least or label == prefix.label == SPACE:
                        continue
                    longer = self._longer(node, label)
                    prefix = &self.tree[longer]
                    if prefix.frame != frame:
                        prefix.next_blank, prefix.next_voiced, prefix.frame = 0, 0, frame
                        seen[touched] = longer
                        touched += 1
                    prefix.next_voiced += amount * prefix.gain
            best = 0
            for i in range(touched):
                totals[i] = self.tree[seen[i]].next_blank + self.tree[seen[i]].next_voiced
                best = max(best, totals[i])
            least = max(best * share, _select(&totals[0], touched, width - 1) if touched > width else 0)
            kept, log_scale = 0, log_scale + log(best)
            for k in range(2):  # Those that tie for the last place come after all that are better.
                for i in range(touched):
                    prefix = &self.tree[seen[i]]
                    whole = prefix.next_blank + prefix.next_voiced
                    if (whole == least if k else whole > least) and whole and kept < width:
                        prefix.blank, prefix.voiced = prefix.next_blank / best, prefix.next_voiced / best
                        beam[kept] = seen[i]
                        kept += 1
        return [self._finished(beam[i], log_scale) for i in range(kept)]

    cdef tuple _finished(self, int32_t node, double log_scale):
        cdef double score, acoustic = log(self.tree[node].blank + self.tree[node].voiced) + log_scale
        cdef int32_t step = node
        while step:
            acoustic -= log(self.tree[step].gain)
            step = self.tree[step].parent
        if node and self.tree[node].label == SPACE:
            node = self.tree[node].parent
        if self.word_score is not None:
            step = self._longer(node, SPACE) if node else 0
            score = self.tree[step].score + max(self.word_score(self.tree[step].word_state, "", 0)[0], LEAST)
        elif node:
            score = self.first_score + self.tree[node].score + self._end(self.tree[node].state)
        else:
            score = self._end(self.letters.start)
        return self._labels(node, False), acoustic, score
