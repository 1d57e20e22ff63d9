"""The one training loop of the neural families."""

import copy
import math
import pickle
import time
import warnings
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
from torch.nn.utils import parametrize

from lrlm_core._support import files, memory
from lrlm_core._support.progress import Progress, duration
from lrlm_core.errors import LrlmError
from lrlm_core.model import Passage, Training
from lrlm_core.neural import batches, devices, scoring
from lrlm_core.neural.network import Backbone, Memory
from lrlm_core.neural.settings import PATIENCE, batch_for, validated_for

_WARM_UP = 0.03  # As a share of the planned run. The rate then falls to a tenth of its peak.
_HORIZON = 0.1  # The weights are averaged over about this last share of the steps so far.
_CLEARED_SHARE = 0.03
_TIMED_STEPS = 8


@dataclass
class History:
    epochs: int = 0
    steps: int = 0
    costs: list[float] = field(default_factory=list)  # Of a validation token after each epoch, in log10.

    @property
    def best_epoch(self) -> int:
        return self.costs.index(min(self.costs)) + 1 if self.costs else self.epochs


def _sometimes_cleared(memory: Memory) -> Memory:
    """A document is scored from an empty memory, so training must meet some."""
    carried, *pointers = (part.detach() for part in memory)
    kept = torch.rand(len(carried), *[1] * (carried.ndim - 1), device=carried.device) > _CLEARED_SHARE
    return carried * kept.to(carried.dtype), *pointers


class Trainer:
    """The rate warms up and then falls linearly. The model is the weights' average."""

    def __init__(
        self, network: Backbone, training: Training, planned: int, rate: float, seed: int, context: str
    ) -> None:
        self.network, self.training, self.planned, self.seed = network, training, planned, seed
        self.average, self.best = (copy.deepcopy(network).eval().requires_grad_(False) for _ in range(2))
        self._present: list[torch.Tensor] = list(network.parameters())
        self._averaged: list[torch.Tensor] = list(self.average.parameters())
        self.history, self._context = History(), context
        self._device = network.device
        self._dtype = devices.training_dtype(self._device)
        memory.reuse_freed_blocks()
        self._optimisers = network.optimisers(rate, self._dtype)
        self._validated = validated_for(len(training.ids))
        self._times: list[float] = []  # Of the first steps, until the run's length has been foretold.

    def _epoch(self, progress: Progress) -> None:
        ids, history = self.training.ids, self.history
        random = np.random.default_rng([self.seed, history.epochs])  # Seeded by epoch, so a resumed run is the same.
        torch.manual_seed(int(random.integers(1 << 62)))
        size = batch_for(len(ids), self.network.largest_batch)
        if self._context == "sentence" and not self.network.packs_sentences:
            count, epoch = batches.of_sentences(ids, size, random, self._device)
        else:
            count, epoch = batches.of_documents(ids, self.training.offsets(self._context), size, self.network, random)
        progress.start(f"epoch {history.epochs + 1} of at most {self.planned}", len(ids))
        self.network.train()
        carried: Memory = ()
        for number, (given, targets, goes_on) in enumerate(epoch):
            with parametrize.cached():
                with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
                    prediction, carried = self.network.predict(given, _sometimes_cleared(carried) if goes_on else None)
                loss = self.network.loss(prediction._replace(features=prediction.features.to(self._dtype)), targets)
            if not loss.item() / targets.numel() < 3 * math.log(self.network.words) + 3:
                raise LrlmError(f"training diverged in epoch {history.epochs + 1}; lower --learning-rate")
            (loss / size).backward()
            self._update((history.epochs + (number + 1) / count) / self.planned)
            progress.advance(len(ids) // count)
            self._foretell(progress, (self.planned - history.epochs) * count - number)
        history.epochs += 1

    def _foretell(self, progress: Progress, steps_left: int) -> None:
        if len(self._times) < _TIMED_STEPS:
            self._times.append(time.perf_counter())
            if len(self._times) == _TIMED_STEPS:
                seconds = steps_left * float(np.median(np.diff(self._times)))
                progress.say(f"training will take about {duration(seconds)}, unless it stops early")

    def _update(self, done: float) -> None:
        torch.nn.utils.clip_grad_norm_(self._present, 1.0)
        for optimiser in self._optimisers:
            optimiser.step(min(done / _WARM_UP, 1 - 0.9 * done))
        self.history.steps += 1
        with torch.no_grad():
            torch._foreach_lerp_(self._averaged, self._present, 1 / (1 + _HORIZON * (self.history.steps - 1)))

    def _cost(self, network: Backbone, tokens: int) -> float:
        """The mean of the first validation tokens', in log10."""
        assert self.training.valid is not None
        ids, scored = self.training.valid.ids[:tokens], self.training.valid.scored[:tokens]
        offsets = self.training.offsets(self._context, of_valid=True)
        with parametrize.cached():
            log_probs = scoring.read(network, Passage(ids, np.append(offsets[offsets < len(ids)], len(ids)))).log_probs
        return -float(log_probs.mean(where=scored))

    def valid_perplexity(self) -> float | None:
        """Of the best weights, on all the validation text."""
        if self.training.valid is None:
            return None
        tokens = len(self.training.valid.ids)
        return 10 ** (self._cost(self.best, tokens) if tokens > self._validated else min(self.history.costs))

    def run(self, epochs: int, checkpoint: str | None, fingerprint: str) -> None:
        history, valid = self.history, self.training.valid
        with Progress(self.training.show_progress) as progress, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "RNN module weights")  # Weight dropout makes new ones for each batch.
            while history.epochs < epochs and history.epochs - history.best_epoch < PATIENCE:
                self._epoch(progress)
                if valid is None:
                    progress.say(f"epoch {history.epochs} done")
                else:
                    history.costs.append(self._cost(self.average, self._validated))
                    progress.say(f"epoch {history.epochs}: validation perplexity {10 ** history.costs[-1]:.3f}")
                if history.best_epoch == history.epochs:
                    self.best.load_state_dict(self.average.state_dict())
                if checkpoint:
                    state = [part.state_dict() for part in self._parts]
                    with files.replacing(checkpoint) as stream:
                        torch.save({"fingerprint": fingerprint, "history": asdict(history), "parts": state}, stream)

    @property
    def _parts(self) -> list[Any]:
        return [self.network, self.average, self.best, *self._optimisers]

    def resume(self, checkpoint: str, fingerprint: str) -> None:
        try:
            saved = torch.load(checkpoint, self._device, weights_only=True)
            matches = saved["fingerprint"] == fingerprint
        except RuntimeError, pickle.UnpicklingError, EOFError, LookupError, TypeError:
            raise LrlmError(f"{checkpoint} is not a whole checkpoint") from None
        if not matches:
            raise LrlmError(f"{checkpoint} was made with other text or settings; repeat those, or leave out --resume")
        self.history = History(**saved["history"])
        for part, state in zip(self._parts, saved["parts"], strict=True):
            part.load_state_dict(state)
