"""The neural families behind the common interface."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, ClassVar, Self

import numpy as np
import torch
import xxhash

from lrlm_core._support import parallel, storage
from lrlm_core._support.arrays import Floats, Ids
from lrlm_core._support.storage import Arrays, Header
from lrlm_core.model import Model, State, Training
from lrlm_core.neural import batches, devices
from lrlm_core.neural.feed_forward import FeedForward
from lrlm_core.neural.lstm import Lstm
from lrlm_core.neural.network import Network
from lrlm_core.neural.settings import FeedForwardSettings, NeuralSettings
from lrlm_core.neural.training import Trainer
from lrlm_core.neural.transformer import Transformer
from lrlm_core.text.vocabulary import Vocabulary

_FEWEST_EPOCHS, _MOST_EPOCHS = 6, 30
_FULL_DROPOUT_EPOCHS = 18
_SHAPE = "hidden", "layers", "dropout", "activation", "context"


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class NeuralModel(Model):
    settings = NeuralSettings
    architecture: ClassVar[Any]

    def __init__(self, vocabulary: Vocabulary, info: Header, network: Network) -> None:
        super().__init__(vocabulary, info)
        self.network = network.eval().requires_grad_(False)

    @classmethod
    def fit(cls, training: Training, settings: NeuralSettings) -> Self:
        training.require_a_way_to_stop(settings.epochs)
        if settings.checkpoint:
            storage.check_writable(settings.checkpoint)
        chosen = {name: value for name, value in asdict(settings).items() if name not in ("checkpoint", "resume")}
        earlier = training.start_from if isinstance(training.start_from, cls) else None
        shape, planned, epochs = cls._plan(training, chosen, earlier.info["shape"] if earlier else {})
        torch.manual_seed(settings.seed)
        network: Network = cls.architecture(len(training.vocabulary), **shape)
        if earlier:
            network.load_state_dict(earlier.network.state_dict())
        else:
            counts = np.bincount(training.ids, minlength=len(training.vocabulary)) + 0.1
            network.biases.data.copy_(torch.from_numpy(np.log(counts / counts.sum())))
        network.to(devices.choose(settings.device))
        trainer = Trainer(network, training, planned, settings.learning_rate, settings.seed)
        fingerprint = _fingerprint(training, [cls.family, shape, planned, settings.learning_rate, settings.seed])
        if settings.resume and settings.checkpoint:
            trainer.resume(settings.checkpoint, fingerprint)
        with _threads(settings.threads or parallel.cores()):
            trainer.run(epochs, settings.checkpoint, fingerprint)
        history = trainer.history
        info = {"settings": chosen, "shape": shape, "schedule": [planned, history.best_epoch]}
        valid_perplexity = 10 ** min(history.costs) if history.costs else None
        return cls(training.vocabulary, info | {"valid_perplexity": valid_perplexity}, trainer.best)

    @classmethod
    def _plan(cls, training: Training, chosen: Header, fixed: Header) -> tuple[Header, int, int]:
        """The network's shape, the epochs over which the rate decays, and the most epochs to run."""
        given = {name: chosen[name] for name in _SHAPE if chosen.get(name) is not None} | fixed
        shape = cls.architecture.shape_for(len(training.ids)) | given
        with torch.device("meta"):
            size = sum(weights.numel() for weights in cls.architecture(len(training.vocabulary), **shape).parameters())
        affordable = min(max(round(cls.architecture.work / size / len(training.ids)), _FEWEST_EPOCHS), _MOST_EPOCHS)
        planned, epochs = training.schedule or [chosen["epochs"] or affordable] * 2
        if "dropout" not in given:  # A short run has little chance to overfit.
            shape["dropout"] *= min(1, planned / _FULL_DROPOUT_EPOCHS)
        return shape, planned, epochs

    def log_probs(self, ids: Ids) -> Floats:
        return batches.log_probs(self.network, ids)

    @devices.scoring()
    def step(self, states: Sequence[State], tokens: Sequence[int]) -> tuple[list[State], Floats]:
        after: list[State] = [None] * len(states)
        log_probs = np.empty((len(states), len(self.vocabulary)), np.float32)
        alike: dict[object, list[int]] = {}
        for index, state in enumerate(states):
            alike.setdefault(None if state is None else state.shape, []).append(index)
        for shape, indices in alike.items():
            memory = None if shape is None else torch.stack([states[index] for index in indices])
            given = torch.tensor([[tokens[index]] for index in indices], device=self.network.biases.device)
            features, memory = self.network(given, memory)
            log_probs[indices] = batches.distributions(self.network, features[:, 0]).cpu().numpy()
            for index, state in zip(indices, memory, strict=True):
                after[index] = state
        return after, log_probs

    def arrays(self) -> Arrays:
        return {name: weights.cpu().numpy() for name, weights in self.network.state_dict().items()}

    @classmethod
    def restore(cls, vocabulary: Vocabulary, info: Header, arrays: Arrays) -> Self:
        cls.settings(**info["shape"])
        with torch.device("meta"):  # Nothing is allocated until the arrays are seen to fit the shape.
            network = cls.architecture(len(vocabulary), **info["shape"])
        network.load_state_dict({name: torch.tensor(array).float() for name, array in arrays.items()}, assign=True)
        return cls(vocabulary, info, network.to(devices.choose("auto")))


def _fingerprint(training: Training, settings: list[Any]) -> str:
    digest = xxhash.xxh3_64(json.dumps([training.vocabulary.signature, settings]).encode())
    for ids in (training.ids, *(training.valid or ())[:1]):
        digest.update(ids.data)
    return digest.hexdigest()


class FeedForwardModel(NeuralModel):
    family, settings, architecture = "ffnn", FeedForwardSettings, FeedForward


class LstmModel(NeuralModel):
    family, architecture = "lstm", Lstm


class TransformerModel(NeuralModel):
    family, architecture = "transformer", Transformer
