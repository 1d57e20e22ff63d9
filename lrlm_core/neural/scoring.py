"""Scoring with a network: in batches, a token at a time, or while it adapts."""

import copy
import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from lrlm_core._support.arrays import Floats, Ints, Mask, ranges
from lrlm_core.model import Passage, Scored, State
from lrlm_core.neural import devices
from lrlm_core.neural.batches import by_length, padded
from lrlm_core.neural.network import PADDING, SEGMENT, Backbone, Memory, Prediction
from lrlm_core.neural.optimisers import AdamW
from lrlm_core.text.tokens import BOS, WORD_END, previous_tokens

_MOST_LOGITS = 1 << 25
_LEAST = 1e-37  # The gradient of the logarithm of zero would be no number.
_ROWS = 16  # Long documents are scored about this many stretches at a time.
# A long document is scored in stretches, side by side. Each first reads this much of the text before it.
_STRETCH, _RUN_UP = 16 * SEGMENT, 4 * SEGMENT
_ADAPTING_DECAY = 0.002  # The share of the way back to the trained weights that each update goes.


def _own_log_probs(network: Backbone, prediction: Prediction) -> Tensor:
    """Natural logarithms, before any copying."""
    logits = network.logits(prediction.features).float()
    logits[..., BOS] = -math.inf
    return logits.log_softmax(dim=-1)


def _log10(probabilities: Tensor) -> Tensor:
    return probabilities.clamp(min=_LEAST).log10().masked_fill(probabilities == 0, -math.inf)


def distributions(network: Backbone, prediction: Prediction) -> Tensor:
    own = _own_log_probs(network, prediction)
    return own / math.log(10) if prediction.copies is None else _log10(prediction.copies.mixed_with(own.exp()))


def _figures(network: Backbone, prediction: Prediction, targets: Tensor, boundary: Mask | None) -> Tensor:
    """The scores of (batch, time) targets and, stacked under them, the boundary's if it is wanted."""
    own, copies = _own_log_probs(network, prediction), prediction.copies
    figures = own.gather(2, targets.clamp(min=0)[..., None])[None, ..., 0]
    copied = [] if copies is None else [copies.of(targets)]
    if boundary is not None:
        ends = torch.from_numpy(boundary).to(own)
        figures = torch.cat((figures, (own.exp() @ ends).log()[None]))
        copied += [] if copies is None else [(copies.shares * ends[copies.tokens][:, None]).sum(dim=2)]
    return figures / math.log(10) if copies is None else _log10(figures.exp() * copies.own + torch.stack(copied))


def _in_segments(
    network: Backbone, inputs: Tensor, targets: Tensor, boundary: Mask | None, memory: Memory | None = None
) -> tuple[Floats, Memory]:
    parts = []
    for given, wanted in zip(inputs.split(SEGMENT, dim=1), targets.split(SEGMENT, dim=1), strict=True):
        prediction, memory = network.predict(given, memory)
        parts.append(_figures(network, prediction, wanted, boundary))
    assert memory is not None
    return torch.cat(parts, dim=2).cpu().numpy(), memory


@devices.scoring()
def read(network: Backbone, passage: Passage) -> Scored:
    """Each stretch between `offsets` is scored apart. Equal ones are scored once, so they agree to the last bit."""
    ids, offsets, boundary, _ = passage
    seen: dict[bytes, int] = {}
    first = [seen.setdefault(ids[a:b].tobytes(), a) for a, b in pairwise(offsets.tolist())]
    # For each row: where it starts to read, where it starts to be scored, and where it stops.
    spans = [
        (max(start, at - _RUN_UP), at, min(at + _STRETCH, start + len(key) // ids.itemsize))
        for key, start in seen.items()
        for at in range(start, start + len(key) // ids.itemsize, _STRETCH)
    ]
    reads, starts, stops = np.array(spans, int).reshape(-1, 3).T
    inputs, scores = previous_tokens(ids, offsets), np.empty((1 + (boundary is not None), len(ids)), np.float32)
    budget = min(_ROWS * SEGMENT, _MOST_LOGITS // network.words)
    for group in by_length(stops - reads, budget, longest=SEGMENT):
        given, targets = padded(ids, inputs, reads[group], (stops - reads)[group], network.device)
        figures, _ = _in_segments(network, given, targets, boundary)
        counted = (targets != PADDING).cpu().numpy() & (np.arange(targets.shape[1]) >= (starts - reads)[group, None])
        scores[:, ranges(starts[group], (stops - starts)[group])] = figures[:, counted]
    return Scored(*scores[:, ranges(np.array(first, int), np.diff(offsets))])


@devices.naming_memory_faults()
def read_adapting(trained: Backbone, passage: Passage, fresh_starts: Ints, rate: float) -> Scored:
    """Adam without momentum after each window, on a copy. The network's memory is cleared at each of `fresh_starts`."""
    network, device = copy.deepcopy(trained).requires_grad_(True), trained.device
    weights, originals = list(network.parameters()), list(trained.parameters())
    both = np.stack((previous_tokens(passage.ids, fresh_starts), passage.ids))
    inputs, targets = torch.from_numpy(both).to(device, torch.int64)[:, None]
    parts, window = [], network.adapting_window
    with torch.enable_grad(), torch.backends.cudnn.flags(enabled=False):  # cuDNN's LSTM has no gradients in eval mode.
        for first, last in pairwise(passage.offsets.tolist()):
            optimiser, memory = AdamW(weights, rate, decay=0, betas=(0.0, 0.995), epsilon=1e-5), None
            restarts = set(fresh_starts[slice(*np.searchsorted(fresh_starts, [first, last]))].tolist())
            cuts = sorted({*range(first, last, window), *restarts, last})
            for start, stop in pairwise(cuts):
                prediction, memory = network.predict(inputs[:, start:stop], None if start in restarts else memory)
                figures = _figures(network, prediction, targets[:, start:stop], passage.boundary)
                memory = tuple(part.detach() for part in memory)
                parts.append(figures.detach())
                if last - first > window and stop < last:
                    (-figures[0].sum() / window).backward()
                    if (stop - first) % window == 0:
                        optimiser.step()
                        with torch.no_grad():
                            torch._foreach_lerp_(weights, originals, _ADAPTING_DECAY)  # type: ignore[arg-type]
            network.zero_grad()
            network.load_state_dict(trained.state_dict())
    return Scored(*torch.cat(parts, dim=2)[:, 0].cpu().numpy())


@devices.scoring()
def step(network: Backbone, states: Sequence[State], tokens: Sequence[int]) -> tuple[list[State], Floats]:
    """`Model.step`, in one batch for each shape of memory."""
    after: list[State] = [None] * len(states)
    log_probs = np.empty((len(states), network.words), np.float32)
    alike: dict[object, list[int]] = {}
    for index, state in enumerate(states):
        alike.setdefault(None if state is None else tuple(part.shape for part in state), []).append(index)
    for shape, indices in alike.items():
        memory = (
            None if shape is None else tuple(map(torch.stack, zip(*(states[index] for index in indices), strict=True)))
        )
        given = torch.tensor([[tokens[index]] for index in indices], device=network.device)
        prediction, memory = network.predict(given, memory)
        log_probs[indices] = distributions(network, prediction)[:, 0].cpu().numpy()
        for index, state in zip(indices, zip(*memory, strict=True), strict=True):
            after[index] = state
    return after, log_probs


@devices.scoring()
def follow(network: Backbone, state: State, runs: Sequence[Sequence[int]], boundary: Mask) -> tuple[State, Floats]:
    """`Model.follow` in one batch, where each run starts with the token that is yet to be fed."""
    rows = np.full((len(runs), max(map(len, runs))), PADDING)
    for row, run in zip(rows, runs, strict=True):
        row[: len(run)] = run
    both = torch.from_numpy(rows).to(network.device)
    memory = None if state is None else tuple(part.expand(len(runs), *part.shape) for part in state)
    (log_probs, endings), memory = _in_segments(network, both[:, :-1].clamp(min=0), both[:, 1:], boundary, memory)
    scores = np.where(rows[:, 1:] == WORD_END, endings, log_probs)
    scores[rows[:, 1:] == PADDING] = 0
    return tuple(part[0] for part in memory), scores
