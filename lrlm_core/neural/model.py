"""The neural families behind the common interface. PyTorch is imported only once a model is trained or opened."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from lrlm_core._support.arrays import Floats, Ids
from lrlm_core._support.imports import resolve
from lrlm_core._support.storage import Arrays, Header
from lrlm_core.model import Cost, Model, Passage, Scored, State, Training
from lrlm_core.neural.settings import (
    FEED_FORWARD_WIDTH,
    LSTM_WIDTH,
    MOST_EPOCHS,
    TRANSFORMER_WIDTH,
    FeedForwardSettings,
    NeuralSettings,
    SequenceSettings,
    TrainingSettings,
    batch_for,
    looks_back,
    width_for,
)
from lrlm_core.text.vocabulary import Vocabulary
lazy from lrlm_core.neural import devices, fitting, scoring
lazy from lrlm_core.neural.network import Backbone

_POINTER_SECONDS = 1e-5  # For each token.


def _settings_in(shape: Header) -> Header:
    return {name: value for name, value in shape.items() if name not in ("reach", "span")}


class _Step(NamedTuple):
    before: State
    token: int
    after: State
    log_probs: Floats  # Of each next token and then, where the index WORD_END finds it, of the word's end.


class NetworkModel(Model):
    """Any model on PyTorch."""

    adapting_rate = 1e-4

    def __init__(self, vocabulary: Vocabulary, info: Header, network: Backbone) -> None:
        super().__init__(vocabulary, info)
        self.network = network.eval().requires_grad_(False)
        self._shared_step: _Step | None = None
        self.looks_back = looks_back(info.get("settings", {}))

    @classmethod
    def uses_gpu(cls, settings: TrainingSettings) -> bool:
        return settings.device != "cpu"

    @classmethod
    def on_threads(cls, settings: TrainingSettings) -> AbstractContextManager[None]:
        return devices.threads(settings.threads)

    @property
    def epochs_kept(self) -> float:
        return self.info["schedule"][1]

    def log_probs(self, ids: Ids) -> Floats:
        return self.read(Passage(ids, np.array([0, len(ids)]))).log_probs

    def read(self, passage: Passage) -> Scored:
        return scoring.read(self.network, passage._replace(offsets=self.units_of(passage)))

    def read_adapting(self, passage: Passage, rate: float) -> Scored:
        return scoring.read_adapting(self.network, passage, self.units_of(passage), rate)

    def step(self, states: Sequence[State], tokens: Sequence[int]) -> tuple[list[State], Floats]:
        return scoring.step(self.network, states, tokens)

    def follow(self, state: State, token: int, runs: Sequence[Sequence[int]]) -> tuple[State, Floats]:
        """A keyboard asks about one place again at each key, so a step that several runs share is kept."""
        shared, boundary = self._shared_step, self.vocabulary.boundary
        if not (shared and shared.before is state and shared.token == token):
            if len(runs) <= 2:
                return scoring.follow(self.network, state, [(token, *run) for run in runs], boundary)
            (after,), (row,) = self.step([state], [token])
            shared = self._shared_step = _Step(state, token, after, np.append(row, self.vocabulary.log_ending(row)))
        after, scores = shared.after, np.zeros((len(runs), max(map(len, runs))), np.float32)
        scores[:, 0] = shared.log_probs[[run[0] for run in runs]]
        if longer := [index for index, run in enumerate(runs) if run[1:]]:
            after, scores[longer, 1:] = scoring.follow(self.network, after, [runs[index] for index in longer], boundary)
        return after, scores

    def arrays(self) -> Arrays:
        return {name: weights.cpu().numpy() for name, weights in self.network.distinct_weights().items()}


class NeuralModel(NetworkModel):
    """One that is trained from nothing."""

    settings, default_unit = NeuralSettings, "bpe"
    libraries: ClassVar[dict[str, str]] = {"torch": "neural"}
    architecture: ClassVar[Any]  # A `Network` class, or its address as `module:name`.
    usual_shape: ClassVar[tuple[int, int]] = TRANSFORMER_WIDTH, 4  # Its width for a million tokens, and its layers.
    # Measured on one core. Each is a constant, then a cost for layers × hidden², and one for vocabulary × hidden.
    step_seconds: ClassVar[tuple[float, float, float]] = (0.0035, 2e-07, 1.1e-08)
    token_seconds: ClassVar[tuple[float, float, float]] = (1.6e-05, 3.7e-10, 1.4e-11)

    @classmethod
    def _network_class(cls) -> Any:
        return resolve(cls.architecture) if isinstance(cls.architecture, str) else cls.architecture

    @classmethod
    def cost(cls, settings: NeuralSettings, tokens: float, types: float) -> Cost:
        hidden = settings.hidden or width_for(round(tokens), cls.usual_shape[0])
        sizes = 1, (settings.layers or cls.usual_shape[1]) * hidden**2, types * hidden
        epoch = tokens * (np.dot(cls.token_seconds, sizes) + np.dot(cls.step_seconds, sizes) / batch_for(tokens))
        epoch += tokens * _POINTER_SECONDS * (looks_back(vars(settings)) == "document")
        megabytes = 1500 + tokens * 300e-6 + (10 * sizes[1] + sizes[2]) * 40e-6 + types * 0.06
        return Cost(3 + (settings.epochs or MOST_EPOCHS) * float(epoch), megabytes)

    @property
    def chosen_settings(self) -> dict[str, Any]:
        return _settings_in(self.info["shape"]) | {
            "epochs": self.info["schedule"][0],
            "device": self.network.device.type,
        }

    @classmethod
    def fit(cls, training: Training, settings: NeuralSettings) -> Self:
        earlier = training.start_from if isinstance(training.start_from, cls) else None
        start = None if earlier is None else (earlier.info["shape"], earlier.network)
        return cls(training.vocabulary, *fitting.fit(cls.family, cls._network_class(), training, settings, start))

    @classmethod
    def restore(cls, vocabulary: Vocabulary, info: Header, arrays: Arrays) -> Self:
        cls.settings(**_settings_in(info["shape"]))
        return cls(vocabulary, info, cls._network_class().restore(len(vocabulary), info["shape"], arrays))


class FeedForwardModel(NeuralModel):
    family, label, architecture = "ffnn", "feed-forward", "lrlm_core.neural.feed_forward:FeedForward"
    settings, usual_shape = FeedForwardSettings, (FEED_FORWARD_WIDTH, 3)
    step_seconds, token_seconds = (0.0, 6.5e-08, 1e-09), (3.3e-06, 2.3e-11, 9.3e-12)


class LstmModel(NeuralModel):
    family, label, architecture = "lstm", "LSTM", "lrlm_core.neural.lstm:Lstm"
    settings, adapting_rate, usual_shape = SequenceSettings, 2.5e-4, (LSTM_WIDTH, 2)
    step_seconds, token_seconds = (0.0035, 2.1e-07, 3.6e-09), (4.5e-06, 1.5e-10, 1.3e-11)


class TransformerModel(NeuralModel):
    family, label, architecture = "transformer", "Transformer", "lrlm_core.neural.transformer:Transformer"
    settings = SequenceSettings
