"""Sentences laid end to end in parallel streams, which is how the kernel takes them."""

from typing import NamedTuple

import numpy as np

from lrlm_core._support.arrays import Floats, Ids, Ints, Mask, ranges
from lrlm_core.rnn._network import Runner
from lrlm_core.rnn.weights import Weights
from lrlm_core.text.tokens import BOS, previous_tokens, sentence_offsets

_SCORING_STREAMS, _SCORING_BATCH = 128, 2048


class BatchShape(NamedTuple):
    lanes: int  # One for each thread.
    streams: int  # In each lane.
    window: int  # Time steps in a batch.
    lookback: int  # Further steps, before the window, that errors flow back through.
    chunk: int  # Tokens for which a softmax block makes one update; 1 is online learning.

    @property
    def columns(self) -> int:
        return self.lanes * self.streams


def as_streams(values: Ids, shape: BatchShape) -> Ids:
    """Cut a sequence into equal columns of whole windows, filling the last with the sequence's start."""
    steps = -(-len(values) // (shape.columns * shape.window)) * shape.window
    return np.ascontiguousarray(np.resize(values, (shape.columns, steps)).T)


def natural_log_probs(
    weights: Weights, ids: Ids, offsets: Ints, wanted: Mask | None = None, exact: bool = True
) -> Floats:
    """Score sentences, or documents, that start at `offsets`.

    Tokens outside `wanted` get no meaningful score, and cost less.
    With `exact`, a sentence's scores do not depend, even in the last bit, on the sentences around it.
    """
    if not len(ids):
        return np.zeros(0, np.float32)
    streams = max(1, min(_SCORING_STREAMS, len(ids) // int(np.diff(offsets).max())))
    cuts = offsets[np.searchsorted(offsets, np.linspace(0, len(ids), streams + 1))]
    lengths = np.diff(cuts)
    batch = max(_SCORING_BATCH, len(weights.output) // 5)  # Each batch reads most of the output layer.
    window = min(batch // streams, int(lengths.max()))
    steps = -(-int(lengths.max()) // window) * window
    places = ranges(np.zeros(streams, np.int64), lengths) * streams + np.repeat(np.arange(streams), lengths)
    inputs, targets = np.full((steps, streams), BOS, np.int32), np.full((steps, streams), -1, np.int32)
    inputs.put(places, previous_tokens(ids, offsets))
    targets.put(places, weights.ranks[ids] if wanted is None else np.where(wanted, weights.ranks[ids], -1))
    runner = Runner(weights, BatchShape(1, streams, window, 0, 128), batch_invariant=exact)
    log_probs = runner.load(inputs, targets)
    runner.run(0, 0, steps // window, 0)
    return log_probs.take(places)


def stretches(ids: Ids, offsets: Ints, length: int, shift: int = 0) -> Ints:
    """`offsets`, with longer documents also cut at a sentence's end about every `length` tokens."""
    ends = sentence_offsets(ids)
    cuts = ends[np.searchsorted(ends, np.arange(shift, len(ids), length))]
    in_long_document = np.diff(offsets, append=0)[np.searchsorted(offsets, cuts, "right") - 1] > length
    return np.union1d(offsets, cuts[in_long_document])
