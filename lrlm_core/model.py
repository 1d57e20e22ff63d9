"""What every model family provides."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from lrlm_core._support import storage
from lrlm_core._support.arrays import Floats, Ids
from lrlm_core._support.drawing import pick
from lrlm_core._support.settings import Settings
from lrlm_core._support.storage import Arrays, Header, StrPath
from lrlm_core.errors import LrlmError
from lrlm_core.text.vocabulary import Encoded, Vocabulary

State = Any  # What a model remembers of a sentence so far. Opaque, and never changed in place.


def is_arpa(path: StrPath) -> bool:
    return str(path).lower().endswith((".arpa", ".arpa.gz"))


@dataclass(frozen=True)
class Training:
    """What a family is given to fit a model on."""

    vocabulary: Vocabulary
    ids: Ids
    valid: Encoded | None = None
    schedule: Any = None  # An earlier model's info["schedule"], to follow in place of validation.
    start_from: "Model | None" = None  # A model of the same shape to go on training.
    show_progress: bool = False

    def require_a_way_to_stop(self, epochs: float | None) -> None:
        if self.valid is None and not (epochs or self.schedule):
            raise LrlmError("training stops by validation text; give some with --valid, or set --epochs")


class Model(ABC):
    """A distribution over the next token of a sentence. All probabilities are base-10 logarithms."""

    family: ClassVar[str]
    settings: ClassVar[type[Settings]] = Settings
    normalised = True  # False where scores are not probabilities, as in stupid backoff.

    def __init__(self, vocabulary: Vocabulary, info: Header) -> None:
        self.vocabulary = vocabulary
        self.info = info  # How the model was made: its settings, its schedule, and any notes from training.

    @classmethod
    @abstractmethod
    def fit(cls, training: Training, settings: Any) -> Self:
        """Train a model, given an instance of the family's `settings` class."""

    @abstractmethod
    def log_probs(self, ids: Ids) -> Floats:
        """One float32 for each token of whole sentences, each of which ends in EOS."""

    @abstractmethod
    def step(self, states: Sequence[State], tokens: Sequence[int]) -> tuple[list[State], Floats]:
        """Feed one token to each state; return the new states and, a row for each, the next token's distribution.

        A sentence starts from the state None and the token BOS.
        """

    def draw(self, states: Sequence[State], tokens: Sequence[int], uniforms: Floats) -> tuple[list[State], list[int]]:
        """Like `step`, but with a token from each distribution, chosen by a uniform random number for each."""
        after, log_probs = self.step(states, tokens)
        return after, pick(log_probs * math.log(10), uniforms)[0].tolist()

    @abstractmethod
    def arrays(self) -> Arrays:
        """The parameters, as `restore` takes them."""

    @classmethod
    @abstractmethod
    def restore(cls, vocabulary: Vocabulary, info: Header, arrays: Arrays) -> Self:
        """Rebuild a model from a file's contents; raise ValueError if they do not fit together."""

    def require_probabilities(self, purpose: str) -> None:
        if not self.normalised:
            raise LrlmError(f"{purpose} needs probabilities, and stupid backoff gives only scores; try `lrlm score`")

    def packed(self) -> tuple[Header, Arrays]:
        vocabulary_header, vocabulary_arrays = self.vocabulary.packed()
        header = {"family": self.family, "info": self.info, "vocabulary": vocabulary_header}
        return header, storage.nested("vocabulary", vocabulary_arrays) | storage.nested("model", self.arrays())

    def save(self, path: StrPath) -> None:
        """Write the model: as ARPA if the name ends in .arpa or .arpa.gz, and in the native format otherwise."""
        if is_arpa(path):
            self.save_arpa(path)
        else:
            storage.write(path, "model", *self.packed())

    def save_arpa(self, path: StrPath) -> None:
        raise LrlmError(f"only n-gram models can be written as ARPA, and this is {self.family}; choose another name")
