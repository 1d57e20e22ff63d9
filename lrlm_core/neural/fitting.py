"""From a family's settings to a trained network: its shape, the length of its run, and the run itself."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
import xxhash

from lrlm_core._support import files, parallel
from lrlm_core._support.storage import Header
from lrlm_core.model import Training
from lrlm_core.neural import devices
from lrlm_core.neural.network import Network
from lrlm_core.neural.settings import FEWEST_EPOCHS, MOST_EPOCHS, NeuralSettings, looks_back
from lrlm_core.neural.training import Trainer

_FULL_DROPOUT_EPOCHS = 18
_NOT_SHAPE = set(NeuralSettings.names()) - {"hidden", "layers", "dropout"}  # A family's own settings shape it too.


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@devices.naming_memory_faults()
def fit(
    family: str, architecture: Any, training: Training, settings: NeuralSettings, start: tuple[Header, Network] | None
) -> tuple[Header, Network]:
    """The model's `info` and its network. `start` is the shape and the network of a model to go on training."""
    training.require_a_way_to_stop(settings.epochs)
    if settings.checkpoint:
        files.check_writable(settings.checkpoint)
    chosen = {name: value for name, value in asdict(settings).items() if name not in ("checkpoint", "resume")}
    shape, planned, epochs = _plan(architecture, training, chosen, start[0] if start else {})
    torch.manual_seed(settings.seed)
    network: Network = architecture(len(training.vocabulary), **shape)
    if start:
        network.load_state_dict(start[1].state_dict())
    else:
        counts = np.bincount(training.ids, minlength=len(training.vocabulary)) + 0.1
        network.biases.data.copy_(torch.from_numpy(np.log(counts / counts.sum())))
    network.to(devices.choose(settings.device))
    trainer = Trainer(network, training, planned, settings.learning_rate, settings.seed, looks_back(chosen))
    fingerprint = _fingerprint(
        training, [family, shape, planned, settings.learning_rate, settings.seed, looks_back(chosen)]
    )
    if settings.resume and settings.checkpoint:
        trainer.resume(settings.checkpoint, fingerprint)
    with _threads(settings.threads or parallel.cores()):
        trainer.run(epochs, settings.checkpoint, fingerprint)
    history = trainer.history
    info = {"settings": chosen, "shape": shape, "schedule": [planned, history.best_epoch]}
    return info | {"valid_perplexity": 10 ** min(history.costs) if history.costs else None}, trainer.best


def _plan(architecture: Any, training: Training, chosen: Header, fixed: Header) -> tuple[Header, int, int]:
    """The network's shape, the epochs over which the rate decays, and the most epochs to run."""
    given = {
        name: value
        for name, value in chosen.items()
        if name not in _NOT_SHAPE and value not in (None, "sentence", "document")
    } | fixed
    shape = architecture.shape_for(len(training.ids)) | given
    with torch.device("meta"):
        size = sum(weights.numel() for weights in architecture(len(training.vocabulary), **shape).parameters())
    affordable = min(max(round(architecture.work / size / len(training.ids)), FEWEST_EPOCHS), MOST_EPOCHS)
    planned, epochs = training.schedule or [chosen["epochs"] or affordable] * 2
    if "dropout" not in given:  # A short run has little chance to overfit.
        shape["dropout"] *= min(1, planned / _FULL_DROPOUT_EPOCHS)
    return shape, planned, epochs


def _fingerprint(training: Training, settings: list[Any]) -> str:
    digest = xxhash.xxh3_64(json.dumps([training.vocabulary.signature, settings]).encode())
    for ids in (training.ids, *(training.valid or ())[:1]):
        digest.update(ids.data)
    return digest.hexdigest()
