"""Sentences of like length in padded batches, and scoring by them."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from lrlm_core._support.arrays import Floats, Ids, Ints, ranges
from lrlm_core.model import State
from lrlm_core.neural import devices
from lrlm_core.neural.network import SEGMENT, Network
from lrlm_core.text.tokens import BOS, previous_tokens, sentence_offsets

PADDING = -100  # The target that cross_entropy ignores.
_MOST_LOGITS = 1 << 25


def by_length(lengths: Ints, tokens: int, random: np.random.Generator | None = None) -> Iterator[Ints]:
    """Groups of indices whose runs, padded to the longest, hold about `tokens` tokens."""
    order = np.argsort(-(lengths + (random.uniform(0, 2, len(lengths)) if random else 0)), kind="stable")
    first = 0
    while first < len(order):
        yield order[first : (first := first + max(1, tokens // int(lengths[order[first]])))]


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


def distributions(network: Network, features: Tensor) -> Tensor:
    logits = network.logits(features).float()
    logits[..., BOS] = -math.inf
    return logits.log_softmax(dim=-1) / math.log(10)


@devices.scoring()
def log_probs(network: Network, ids: Ids) -> Floats:
    """Equal sentences are scored once, so their scores are equal to the last bit."""
    offsets, inputs = sentence_offsets(ids), previous_tokens(ids)
    seen: dict[bytes, int] = {}
    first = [seen.setdefault(ids[a:b].tobytes(), a) for a, b in pairwise(offsets.tolist())]
    starts, lengths = np.array(list(seen.values()), int), np.array([len(key) // ids.itemsize for key in seen], int)
    scores = np.empty(len(ids), np.float32)
    for group in by_length(lengths, min(4096, _MOST_LOGITS // len(network.biases))):
        given, targets = padded(ids, inputs, starts[group], lengths[group], network.biases.device)
        memory, parts = None, []
        for piece, wanted in zip(given.split(SEGMENT, dim=1), targets.split(SEGMENT, dim=1), strict=True):
            features, memory = network(piece, memory)
            parts.append(distributions(network, features).gather(2, wanted.clamp(min=0)[..., None])[..., 0])
        scores[ranges(starts[group], lengths[group])] = torch.cat(parts, dim=1)[targets != PADDING].cpu().numpy()
    return scores[ranges(np.array(first, int), np.diff(offsets))]


@devices.scoring()
def step(network: Network, states: Sequence[State], tokens: Sequence[int]) -> tuple[list[State], Floats]:
    """`Model.step`, in one batch for each shape of memory."""
    after: list[State] = [None] * len(states)
    log_probs = np.empty((len(states), len(network.biases)), np.float32)
    alike: dict[object, list[int]] = {}
    for index, state in enumerate(states):
        alike.setdefault(None if state is None else state.shape, []).append(index)
    for shape, indices in alike.items():
        memory = None if shape is None else torch.stack([states[index] for index in indices])
        given = torch.tensor([[tokens[index]] for index in indices], device=network.biases.device)
        features, memory = network(given, memory)
        log_probs[indices] = distributions(network, features[:, 0]).cpu().numpy()
        for index, state in zip(indices, memory, strict=True):
            after[index] = state
    return after, log_probs
