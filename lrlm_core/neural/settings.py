"""The neural families' settings. A default of None is chosen from the size of the corpus."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from lrlm_core._support import limits
from lrlm_core._support.settings import Settings, option
from lrlm_core.errors import LrlmError
from lrlm_core.model import context_option

FEWEST_EPOCHS, MOST_EPOCHS = 6, 30  # Of a default run.
PATIENCE = 4  # Epochs without a better validation score, after which a run stops.
FEED_FORWARD_WIDTH, LSTM_WIDTH, TRANSFORMER_WIDTH = 1088, 480, 192  # For a million tokens.
_SMALLEST_BATCH, LARGEST_BATCH = 256, 4096


def looks_back(settings: Mapping[str, Any]) -> Literal["sentence", "document"]:
    """The feed-forward model's `context` is a number of tokens."""
    return "document" if settings.get("context") == "document" else "sentence"


@dataclass(frozen=True)
class TrainingSettings(Settings):
    """Of the training loop, whatever the network."""

    epochs: int | None = option(None, int, "the most passes over the text; the rate decays over them", low=1, high=1e4)
    learning_rate: float = option(0.025, float, "at its peak", low=1e-9)
    threads: int | None = option(None, int, "on a CPU (default: all cores)", low=1, high=256)
    device: str = option("auto", str, "auto takes a GPU if there is one", choices=("auto", "cpu", "cuda", "mps"))
    seed: int = option(1, int, "for the first weights, the order of sentences and dropout", low=0)
    checkpoint: str | None = option(
        None, str, "a file in which to save the state of training after each epoch", in_study=False, is_output=True
    )
    resume: bool = option(False, bool, "go on from the checkpoint", in_study=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.resume and not self.checkpoint:
            raise LrlmError("--resume needs --checkpoint FILE")

    def stored(self) -> dict[str, Any]:
        """Those that a model records."""
        return {name: value for name, value in asdict(self).items() if name not in ("checkpoint", "resume")}


@dataclass(frozen=True)
class NeuralSettings(TrainingSettings):
    hidden: int | None = option(None, int, "the width of the hidden layers", low=2, high=limits.HIDDEN_UNITS)
    layers: int | None = option(None, int, "the number of hidden layers", low=1, high=48)
    dropout: float | None = option(None, float, "the main dropout rate; the others follow it", low=0, high=0.9)


@dataclass(frozen=True)
class SequenceSettings(NeuralSettings):
    context: str = context_option()


@dataclass(frozen=True)
class FeedForwardSettings(NeuralSettings):
    activation: str = option("relu", str, "of the hidden layers", choices=("sigmoid", "tanh", "relu"))
    context: int = option(4, int, "how many earlier tokens the model sees", low=1, high=limits.ORDER)


def width_for(tokens: int, at_a_million: int) -> int:
    """A width that grows with the cube root of the text's size, in steps that vectorise."""
    return 32 * min(max(round(at_a_million * (tokens / 1e6) ** (1 / 3) / 32), 2), at_a_million // 16)


def batch_for(tokens: float, largest: int = LARGEST_BATCH) -> int:
    """In tokens."""
    return min(max(int(tokens) // 150, _SMALLEST_BATCH), largest)


def validated_for(tokens: float) -> int:
    """The most validation tokens that are scored after each epoch."""
    return max(40_000, round(tokens / 50))
