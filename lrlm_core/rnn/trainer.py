"""Passes over the training text, from a fresh network."""

import math

import numpy as np

from lrlm_core._support import parallel
from lrlm_core._support.arrays import Floats, Ids, Ints, offsets_of, ranges
from lrlm_core._support.progress import Progress
from lrlm_core.rnn._network import Runner, blend
from lrlm_core.rnn.classes import UNSEEN_COUNT, Classes
from lrlm_core.rnn.optimiser import Optimiser
from lrlm_core.rnn.recipes import Tuning
from lrlm_core.rnn.streams import as_streams, stretches
from lrlm_core.rnn.weights import Weights
from lrlm_core.text.tokens import EOS, UNK, previous_tokens

_LONGEST_RUN = 200_000  # Tokens between checks for divergence and for an interrupt.
_SHUFFLED_LENGTH = 2000  # In tokens. A longer document is shuffled in parts, cut anew for each epoch.
_STRETCHES = 8  # In an epoch. Weights are averaged and decayed between stretches.


class Diverged(ArithmeticError):
    """The training text has become less likely than it would be by guessing."""


def initial_weights(
    counts: Ints, hidden: int, classes: Classes, tuning: Tuning, random: np.random.Generator
) -> Weights:
    rows, class_starts = classes
    ranks = np.full(len(counts), -1, np.int32)
    ranks[rows] = np.arange(len(rows))
    centre, start = (0.5, 0.0) if tuning.recipe.adaptive else (0.0, 1.0)
    weights = Weights.zeros(hidden, ranks, class_starts, centre, start)
    embeddings, recurrent, output, biases = weights.learned.values()
    blocks = embeddings, recurrent, output[len(rows) :], output[: len(rows)]
    for block, spread in zip(blocks, tuning.spreads, strict=True):
        if spread:
            np.subtract(random.random(block.shape, np.float32), 0.5, out=block)
            block *= spread * math.sqrt(12)
    embeddings[UNK] = 0
    if tuning.recipe.biases:
        ranked = np.maximum(counts[rows], UNSEEN_COUNT)
        biases[:] = np.log(np.concatenate((ranked, np.add.reduceat(ranked, class_starts[:-1]))))
    return weights


class Trainer:
    def __init__(
        self,
        ids: Ids,
        offsets: Ints,
        counts: Ints,
        weights: Weights,
        tuning: Tuning,
        random: np.random.Generator,
        progress: Progress,
    ) -> None:
        self._ids, self._offsets, self._tuning = ids, offsets, tuning
        self._random, self._progress = random, progress
        self.weights = weights
        self.result = weights.copy_to() if tuning.recipe.adaptive else weights  # The averaged weights, if any.
        self._optimiser = Optimiser(weights, tuning, random)
        self._runner = Runner(weights, tuning.shape, self._optimiser)
        # How often each word is fed as <unk>: nine times in ten if it was seen once, and ever less as it is commoner.
        self._hiding = (0.54 / (np.maximum(counts, 1) - 0.4)).astype(np.float32)
        self._hiding[: EOS + 1] = 0
        self._stretches = 0
        self.epochs = 0.0

    def _pass_over(self, share: float) -> tuple[Ids, Ids]:
        """The inputs and targets of a share of an epoch."""
        ids, offsets, recipe = self._ids, self._offsets, self._tuning.recipe
        if recipe.adaptive:
            if len(offsets) - 1 < np.count_nonzero(ids == EOS):
                offsets = stretches(ids, offsets, _SHUFFLED_LENGTH, int(self._random.integers(_SHUFFLED_LENGTH)))
            order = self._random.permutation(len(offsets) - 1)
            ids, offsets = ids[ranges(offsets[order], np.diff(offsets)[order])], offsets_of(np.diff(offsets)[order])
        kept = max(1, round(share * len(ids)))
        ids, inputs = ids[:kept], previous_tokens(ids, offsets)[:kept]
        if recipe.unknown_input:
            inputs[self._random.random(len(ids), np.float32) < self._hiding[inputs]] = UNK
        return inputs, self.weights.ranks[ids]

    def train(self, share: float, rate: float) -> None:
        """Train for an epoch, or a share of one, with every step size scaled by `rate`."""
        shape, recency = self._tuning.shape, self._tuning.recency
        inputs, targets = (as_streams(values, shape) for values in self._pass_over(share))
        log_probs = self._runner.load(inputs, targets)
        self._progress.start(f"epoch {math.floor(self.epochs) + 1}", inputs.size)
        windows = len(inputs) // shape.window
        for first, stop in parallel.spans(windows, -(-windows // _STRETCHES)):
            ahead = share * (stop - first) / windows
            self._optimiser.regularise(self.epochs, ahead)
            for start, end in parallel.spans(stop - first, 1 + _LONGEST_RUN // (shape.columns * shape.window)):
                self._run(first + start, first + end, rate)
                self._check(log_probs[(first + start) * shape.window : (first + end) * shape.window])
            self.epochs += ahead
            self._stretches += 1
            if self.result is not self.weights:
                for average, present in zip(self.result.padded, self.weights.padded, strict=True):
                    blend(average, present, (recency + 1) / (recency + self._stretches))
        self.epochs = round(self.epochs, 9)

    def _run(self, first: int, stop: int, rate: float) -> None:
        lanes = self._tuning.shape.lanes
        parallel.run_together(lambda lane: self._runner.run(lane, first, stop, rate), lanes)

    def _check(self, log_probs: Floats) -> None:
        self._progress.advance(log_probs.size)
        if not -log_probs.mean() < math.log(len(self.weights.ranks)) + 2:
            raise Diverged
