"""The one training loop of the neural families."""

import copy
import math
import pickle
import warnings
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
from torch.nn import functional as F

from lrlm_core._support import files, memory
from lrlm_core._support.progress import Progress
from lrlm_core.errors import LrlmError
from lrlm_core.model import Passage, Training
from lrlm_core.neural import batches, devices, scoring
from lrlm_core.neural.muon import Muon
from lrlm_core.neural.network import Network

_PATIENCE = 4  # Epochs without a better validation score.
_WARM_UP = 0.03  # As a share of the planned run. The rate then falls to a tenth of its peak.
_HORIZON = 0.1  # The weights are averaged over about this last share of the steps so far.
_LARGEST_BATCH, _SMALLEST_BATCH = 4096, 256  # In tokens.
_CLEARED_SHARE = 0.03
_ADAM_SHARE = 0.4  # Of Muon's rate.
_MATRIX_DECAY, _EMBEDDING_DECAY = 0.1, 0.7


@dataclass
class History:
    epochs: int = 0
    steps: int = 0
    costs: list[float] = field(default_factory=list)  # Of a validation token after each epoch, in log10.

    @property
    def best_epoch(self) -> int:
        return self.costs.index(min(self.costs)) + 1 if self.costs else self.epochs


def _sometimes_cleared(carried: torch.Tensor) -> torch.Tensor:
    """A document is scored from an empty memory, so training must meet some."""
    kept = torch.rand(len(carried), *[1] * (carried.ndim - 1), device=carried.device) > _CLEARED_SHARE
    return carried.detach().float() * kept


class Trainer:
    """Muon on the hidden matrices and AdamW on the rest, with a linear decay. The model is the weights' average."""

    def __init__(
        self, network: Network, training: Training, planned: int, rate: float, seed: int, context: str
    ) -> None:
        self.network, self.training, self.planned, self.seed = network, training, planned, seed
        self.average, self.best = (copy.deepcopy(network).eval().requires_grad_(False) for _ in range(2))
        self._present: list[torch.Tensor] = list(network.parameters())
        self._averaged: list[torch.Tensor] = list(self.average.parameters())
        self.history, self._context = History(), context
        self._device = network.biases.device
        self._dtype = devices.training_dtype(self._device)
        memory.reuse_freed_blocks()
        matrices = [p for p in network.parameters() if p.ndim == 2 and p is not network.embeddings]
        vectors = [p for p in network.parameters() if p.ndim == 1]
        rest = [
            {"params": [network.embeddings], "weight_decay": _EMBEDDING_DECAY},
            {"params": vectors, "weight_decay": 0},
        ]
        self._optimisers = [
            Muon(matrices, rate, _MATRIX_DECAY, self._dtype),
            torch.optim.AdamW(rest, rate * _ADAM_SHARE, betas=(0.9, 0.99), fused=True),
        ]

    def _epoch(self, progress: Progress) -> None:
        ids, history = self.training.ids, self.history
        random = np.random.default_rng([self.seed, history.epochs])  # Seeded by epoch, so a resumed run is the same.
        torch.manual_seed(int(random.integers(1 << 62)))
        size = min(max(len(ids) // 150, _SMALLEST_BATCH), _LARGEST_BATCH)
        if self._context == "sentence":
            count, epoch = batches.of_sentences(ids, size, random, self._device)
        else:
            count, epoch = batches.of_documents(ids, self.training.offsets("document"), size, self.network, random)
        progress.start(f"epoch {history.epochs + 1} of at most {self.planned}", len(ids))
        self.network.train()
        carried = torch.empty(0)
        for number, (given, targets, goes_on) in enumerate(epoch):
            with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
                features, carried = self.network(given, _sometimes_cleared(carried) if goes_on else None)
                logits = self.network.logits(features)
            loss = F.cross_entropy(logits.flatten(0, 1).float(), targets.flatten(), reduction="sum")
            if not loss.item() / targets.numel() < 3 * math.log(logits.shape[2]) + 3:
                raise LrlmError(f"training diverged in epoch {history.epochs + 1}; lower --learning-rate")
            (loss / size).backward()
            self._update((history.epochs + (number + 1) / count) / self.planned)
            progress.advance(len(ids) // count)
        history.epochs += 1

    def _update(self, done: float) -> None:
        torch.nn.utils.clip_grad_norm_(self._present, 1.0)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = optimiser.defaults["lr"] * min(done / _WARM_UP, 1 - 0.9 * done)
            optimiser.step()
            optimiser.zero_grad()
        self.history.steps += 1
        with torch.no_grad():
            torch._foreach_lerp_(self._averaged, self._present, 1 / (1 + _HORIZON * (self.history.steps - 1)))

    def run(self, epochs: int, checkpoint: str | None, fingerprint: str) -> None:
        history, valid = self.history, self.training.valid
        with Progress(self.training.show_progress) as progress, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "RNN module weights")  # Weight dropout makes new ones for each batch.
            while history.epochs < epochs and history.epochs - history.best_epoch < _PATIENCE:
                self._epoch(progress)
                if valid is None:
                    progress.say(f"epoch {history.epochs} done")
                else:
                    passage = Passage(valid.ids, self.training.offsets(self._context, of_valid=True))
                    history.costs.append(-float(scoring.read(self.average, passage).log_probs.mean(where=valid.scored)))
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
        except (RuntimeError, pickle.UnpicklingError, EOFError, LookupError, TypeError):
            raise LrlmError(f"{checkpoint} is not a whole checkpoint") from None
        if not matches:
            raise LrlmError(f"{checkpoint} was made with other text or settings; repeat those, or leave out --resume")
        self.history = History(**saved["history"])
        for part, state in zip(self._parts, saved["parts"], strict=True):
            part.load_state_dict(state)
