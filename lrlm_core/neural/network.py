"""What the networks share."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lrlm_core._support.storage import Arrays, Header
from lrlm_core.errors import LrlmError
from lrlm_core.neural import devices
from lrlm_core.neural.loss import cross_entropy
from lrlm_core.neural.optimisers import AdamW, Muon, Optimiser
from lrlm_core.neural.pointer import Copies, Pointer
from lrlm_core.neural.products import linear
from lrlm_core.neural.settings import LARGEST_BATCH

SEGMENT = 256  # A longer sentence is trained on in pieces of this length, and scored piece by piece with memory.
PADDING = -100  # In place of a target.
_ADAM_SHARE = 0.4  # Of Muon's rate.
_MATRIX_DECAY, _EMBEDDING_DECAY = 0.1, 0.7

Memory = tuple[Tensor, ...]  # The network's own, and then its pointer's. Each has a row for each text in the batch.


class Prediction(NamedTuple):
    features: Tensor
    copies: Copies | None = None


def variational_dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """Drop the same units at every time step of a (batch, time, units) tensor (Gal and Ghahramani 2016)."""
    if not (training and rate):
        return values
    return values * F.dropout(values.new_ones(len(values), 1, values.shape[2]), rate)


class Backbone(nn.Module, ABC):
    """What training and scoring need of a network."""

    largest_batch: ClassVar[int] = LARGEST_BATCH  # In tokens.
    adapting_window: ClassVar[int] = 32  # Tokens between updates.
    packs_sentences: ClassVar[bool] = False  # Whether it forgets at each BOS, so that sentences can share a row.
    # On running text:
    window: ClassVar[int] = SEGMENT  # The most time steps in a batch.
    fewest_rows: ClassVar[int] = 1  # Small batches get a shorter window, to keep this many rows.
    carries_memory: ClassVar[bool] = False  # Whether each batch goes on from the one before.

    def __init__(self, words: int) -> None:
        super().__init__()
        self.words = words
        self.pointer: Pointer | None = None

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def forward(self, tokens: Tensor, memory: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """(batch, time) tokens to (batch, time, width) features, and a (batch, ...) memory to go on from."""

    def predict(self, tokens: Tensor, memory: Memory | None = None) -> tuple[Prediction, Memory]:
        features, own = self(tokens, memory[0] if memory else None)
        if self.pointer is None:
            return Prediction(features), (own,)
        copies, *pointers = self.pointer(features, tokens, memory[1:] if memory else ())
        return Prediction(features, copies), (own, *pointers)

    @abstractmethod
    def logits(self, features: Tensor) -> Tensor: ...

    @abstractmethod
    def loss(self, prediction: Prediction, targets: Tensor) -> Tensor:
        """The cross-entropy in nats, summed over the targets that are not PADDING."""

    @abstractmethod
    def optimisers(self, rate: float, dtype: torch.dtype) -> list[Optimiser]: ...

    def distinct_weights(self) -> dict[str, Tensor]:
        """Weights that are tied come once."""
        repeats = dict(self.named_parameters(remove_duplicate=False)).keys() - dict(self.named_parameters()).keys()
        return {name: weights for name, weights in self.state_dict().items() if name not in repeats}


class Network(Backbone):
    """One that is trained from nothing. Its embeddings are tied to its output layer."""

    work: ClassVar[float]  # What a default run may spend, in weights times tokens trained on.

    def __init__(self, words: int, width: int) -> None:
        super().__init__(words)
        self.embeddings = nn.Parameter(nn.init.normal_(torch.empty(words, width), std=width**-0.5))
        self.biases = nn.Parameter(torch.zeros(words))

    @staticmethod
    @abstractmethod
    def shape_for(tokens: int) -> dict[str, Any]:
        """The default `hidden`, `layers` and `dropout` for a text of this many tokens."""

    @classmethod
    def build(cls, words: int, reach: int = 0, **shape: Any) -> Self:
        """With a `reach`, it can copy from that many earlier tokens."""
        network = cls(words, **shape)
        if reach:
            network.pointer = Pointer(network.embeddings.shape[1], reach)
        return network

    @classmethod
    @devices.naming_memory_faults()
    def restore(cls, words: int, shape: Header, arrays: Arrays) -> Self:
        with devices.shapes_only():  # Nothing is allocated until the arrays are seen to fit the shape.
            network = cls.build(words, **shape)
        network.load_state_dict({name: torch.tensor(array).float() for name, array in arrays.items()}, assign=True)
        device = devices.choose("auto")
        try:
            return network.to(device)
        except RuntimeError as error:  # The file is sound by now, and must not be blamed.
            raise LrlmError(f"the model cannot be put on the {device.type} device: {error}") from error

    def embed(self, tokens: Tensor, rate: float) -> Tensor:
        """Unit-scale embeddings. In training, whole tokens are dropped at `rate`."""
        values = F.embedding(tokens, self.embeddings) * self.embeddings.shape[1] ** 0.5
        return values * F.dropout(values.new_ones(*tokens.shape, 1), rate) if self.training else values

    def logits(self, features: Tensor) -> Tensor:
        return linear(features, self.embeddings, self.biases)

    def loss(self, prediction: Prediction, targets: Tensor) -> Tensor:
        (features, copies), real = prediction, targets != PADDING
        if copies is None:
            return cross_entropy(features[real], self.embeddings, self.biases, targets[real])
        added = (copies.of(targets) / copies.own)[real]  # log(own * p + copied) is log(p + added) + log(own).
        return (
            cross_entropy(features[real], self.embeddings, self.biases, targets[real], added)
            - copies.own[real].log().sum()
        )

    def optimisers(self, rate: float, dtype: torch.dtype) -> list[Optimiser]:
        """Muon on the hidden matrices and AdamW on the rest."""
        tables = {name: weights for name, weights in self.named_parameters() if "embeddings" in name}
        matrices = [weights for name, weights in self.named_parameters() if weights.ndim == 2 and name not in tables]
        vectors = [weights for weights in self.parameters() if weights.ndim == 1]
        return [
            Muon(matrices, rate, _MATRIX_DECAY, dtype),
            AdamW(tables.values(), rate * _ADAM_SHARE, _EMBEDDING_DECAY),
            AdamW(vectors, rate * _ADAM_SHARE, decay=0),
        ]
