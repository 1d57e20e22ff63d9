"""From a family's settings to a trained network: its shape, the length of its run, and the run itself."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
import xxhash
from torch.nn.utils import parametrize

from lrlm_core._support import files
from lrlm_core._support.storage import Header
from lrlm_core.model import Training
from lrlm_core.neural import devices
from lrlm_core.neural.network import Backbone, Network
from lrlm_core.neural.pointer import REACH
from lrlm_core.neural.settings import FEWEST_EPOCHS, MOST_EPOCHS, NeuralSettings, TrainingSettings, looks_back
from lrlm_core.neural.spelling import Spelt
from lrlm_core.neural.training import Trainer

_FULL_DROPOUT_EPOCHS = 18


@devices.naming_memory_faults()
def fit(
    family: str, architecture: Any, training: Training, settings: NeuralSettings, start: tuple[Header, Backbone] | None
) -> tuple[Header, Backbone]:
    """The model's `info` and its network. `start` is the shape and the network of a model to go on training."""
    training.require_a_way_to_stop(settings.epochs)
    chosen = settings.stored()
    shape, planned, epochs = _plan(architecture, training, chosen, start[0] if start else {})
    torch.manual_seed(settings.seed)
    network: Network = architecture.build(len(training.vocabulary), **shape)
    if start:
        network.load_state_dict(start[1].state_dict())
    else:
        counts = np.bincount(training.ids, minlength=len(training.vocabulary)) + 0.1
        network.biases.data.copy_(torch.from_numpy(np.log(counts / counts.sum())))
    spelt = Spelt(training.vocabulary.words, network.embeddings.shape[1])
    parametrize.register_parametrization(network, "embeddings", spelt)
    info, trained = run(network, training, settings, planned, epochs, [family, shape])
    parametrize.remove_parametrizations(trained, "embeddings")
    return {"settings": chosen, "shape": shape} | info, trained


@devices.naming_memory_faults()
def run(
    network: Backbone, training: Training, settings: TrainingSettings, planned: int, epochs: int, identity: list[Any]
) -> tuple[Header, Backbone]:
    """Train for up to `epochs`, with a rate that decays over `planned`. A checkpoint must have the same `identity`."""
    if settings.checkpoint:
        files.check_writable(settings.checkpoint)
    network.to(devices.choose(settings.device))
    if not epochs:
        return {"schedule": [0, 0]}, network
    rate, seed, context = settings.learning_rate, settings.seed, looks_back(asdict(settings))
    trainer = Trainer(network, training, planned, rate, seed, context)
    fingerprint = _fingerprint(training, [*identity, planned, rate, seed, context])
    if settings.resume and settings.checkpoint:
        trainer.resume(settings.checkpoint, fingerprint)
    with devices.threads(settings.threads):
        trainer.run(epochs, settings.checkpoint, fingerprint)
        perplexity = trainer.valid_perplexity()
    return {"schedule": [planned, trainer.history.best_epoch], "valid_perplexity": perplexity}, trainer.best


def _plan(architecture: Any, training: Training, chosen: Header, fixed: Header) -> tuple[Header, int, int]:
    """The network's shape, the epochs over which the rate decays, and the most epochs to run."""
    given = {
        name: value
        for name, value in chosen.items()
        if name not in TrainingSettings.names() and value not in (None, "sentence", "document")
    } | fixed
    shape = architecture.shape_for(len(training.ids)) | given
    if looks_back(chosen) == "document" and not fixed:
        shape["reach"] = REACH
    with devices.shapes_only():
        size = sum(weights.numel() for weights in architecture.build(len(training.vocabulary), **shape).parameters())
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
