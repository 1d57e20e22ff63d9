"""What mixtures of one unit and of several have in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from lrlm_core import families
from lrlm_core._support import storage
from lrlm_core._support.arrays import Floats
from lrlm_core._support.storage import Arrays, Header
from lrlm_core.errors import LrlmError
from lrlm_core.model import Model, Training
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import Vocabulary


def checked_weights(models: Sequence[Model], weights: Sequence[float] | Floats | None) -> Floats:
    """Scaled to sum to one, and equal if none are given."""
    if len(models) < 2:
        raise LrlmError("a mixture needs two models or more")
    for model in models:
        model.require_probabilities("a mixture")
    given = np.ones(len(models)) if weights is None else np.array(weights, float)
    if given.shape != (len(models),) or not (given.min() >= 0 and 0 < given.sum() < np.inf):
        raise LrlmError(f"give {len(models)} weights, none negative and not all zero")
    return given / given.sum()


class Combination(Model):
    """A model that is made of others, and stored with them."""

    def __init__(
        self, vocabulary: Vocabulary, models: Sequence[Model], weights: Sequence[float] | Floats | None
    ) -> None:
        super().__init__(vocabulary, {"weights": checked_weights(models, weights).tolist()})
        self.models = list(models)
        self.looks_back = "document" if any(model.looks_back == "document" for model in models) else "sentence"

    @property
    def weights(self) -> list[float]:
        """One for each model that was given to `mix`."""
        return self.info["weights"]

    def parts(self) -> Iterator[tuple[Model, float]]:
        for model, weight in zip(self.models, self.info["weights"], strict=True):
            yield from ((part, weight * share) for part, share in model.parts())

    @abstractmethod
    def fit_weights(self, valid: Tokens) -> None: ...

    @classmethod
    def fit(cls, training: Training, settings: Any) -> Self:
        raise LrlmError("a mixture is made from trained models, with `mix`")

    def packed(self) -> tuple[Header, Arrays]:
        header, arrays = super().packed()
        return header | {"info": self.info | {"models": [model.packed()[0] for model in self.models]}}, arrays

    def arrays(self) -> Arrays:
        parts = (storage.nested(str(index), model.packed()[1]) for index, model in enumerate(self.models))
        return {name: array for arrays in parts for name, array in arrays.items()}

    @classmethod
    def restore(cls, vocabulary: Vocabulary, info: Header, arrays: Arrays) -> Self:
        models = [families.unpack(header, storage.part(str(i), arrays)) for i, header in enumerate(info["models"])]
        make: Any = cls
        mixture: Self = make(models, info["weights"])
        mixture.info = {name: value for name, value in info.items() if name != "models"} | mixture.info
        return mixture
