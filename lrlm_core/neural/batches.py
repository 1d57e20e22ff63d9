"""Batches: of sentences of like length, with padding, or of windows on running text."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lrlm_core._support.arrays import Ids, Ints, ranges
from lrlm_core.neural.network import PADDING, SEGMENT, Backbone
from lrlm_core.text.tokens import BOS, previous_tokens, sentence_offsets


def by_length(
    lengths: Ints, tokens: int, random: np.random.Generator | None = None, longest: float = math.inf
) -> Iterator[Ints]:
    """Groups of indices whose runs, padded to the longest, hold about `tokens` tokens in each `longest` steps."""
    order = np.argsort(-(lengths + (random.uniform(0, 2, len(lengths)) if random else 0)), kind="stable")
    first = 0
    while first < len(order):
        steps = int(min(int(lengths[order[first]]), longest))
        stop = first + max(1, tokens // steps)
        yield order[first:stop]
        first = stop


def padded(ids: Ids, inputs: Ids, starts: Ints, lengths: Ints, device: torch.device) -> tuple[Tensor, Tensor]:
    """(batch, time) inputs and targets for runs of a text."""
    steps = np.arange(lengths.max())
    inside = steps < lengths[:, None]
    places = np.where(inside, starts[:, None] + steps, 0)
    both = np.stack((np.where(inside, inputs[places], BOS), np.where(inside, ids[places], PADDING)))
    batch = torch.from_numpy(both).to(device, torch.int64)
    return batch[0], batch[1]


def segments(ids: Ids) -> tuple[Ints, Ints]:
    """The start and length of each sentence, or of each SEGMENT of a longer one."""
    offsets = sentence_offsets(ids)
    pieces = -(-np.diff(offsets) // SEGMENT)
    starts = np.repeat(offsets[:-1], pieces) + SEGMENT * ranges(np.zeros_like(pieces), pieces)
    return starts, np.diff(starts, append=len(ids))


class Batch(NamedTuple):
    inputs: Tensor  # (batch, time)
    targets: Tensor
    goes_on: bool = False  # Whether each row continues that row of the batch before.


def of_sentences(ids: Ids, size: int, random: np.random.Generator, device: torch.device) -> tuple[int, Iterator[Batch]]:
    """An epoch's number of batches, and the batches, of about `size` tokens each."""
    inputs, (starts, lengths) = previous_tokens(ids), segments(ids)
    groups = list(by_length(lengths, size, random))
    shuffled = (groups[index] for index in random.permutation(len(groups)))
    return len(groups), (Batch(*padded(ids, inputs, starts[group], lengths[group], device)) for group in shuffled)


def of_documents(
    ids: Ids, offsets: Ints, size: int, network: Backbone, random: np.random.Generator
) -> tuple[int, Iterator[Batch]]:
    """Likewise from running text: the documents are shuffled, laid end to end, and cut into windows with no padding."""
    order = random.permutation(len(offsets) - 1)
    places = np.roll(ranges(offsets[order], np.diff(offsets)[order]), random.integers(len(ids)))
    steps = min(network.window, max(8, size // network.fewest_rows))
    rows = max(1, size // steps)
    count = max(1, round(len(ids) / (rows * steps)))
    places = np.resize(places, (rows, count, steps))  # Each row is one stream of text.
    if not network.carries_memory:
        places = random.permutation(places.reshape(-1, steps)).reshape(places.shape)
    both = torch.from_numpy(np.stack((previous_tokens(ids, offsets)[places], ids[places]))).to(
        network.device, torch.int64
    )
    return count, (Batch(both[0, :, k], both[1, :, k], network.carries_memory and k > 0) for k in range(count))
