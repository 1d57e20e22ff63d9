"""The family `pretrained`. Transformers is imported only once a model is made or opened."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from lrlm_core._support.settings import option
from lrlm_core._support.storage import Arrays, Header
from lrlm_core.errors import LrlmError
from lrlm_core.model import Cost, Training, context_option
from lrlm_core.neural.model import NetworkModel
from lrlm_core.neural.settings import TrainingSettings
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.subwords import OWN_UNIT
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import Vocabulary, VocabularySettings
lazy from lrlm_core.neural import fitting
lazy from lrlm_core.pretrained import hub


@dataclass(frozen=True)
class PretrainedSettings(TrainingSettings):
    from_: str = option(None, str, "a causal model's name on the Hugging Face Hub, or its folder", is_input=True)
    epochs: int = option(3, int, "the most passes over the text; 0 leaves the model as it is", low=0, high=1e4)
    learning_rate: float = option(3e-4, float, "at its peak", low=1e-9)
    context: str = context_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.from_:
            raise LrlmError("say which model to start from, as in --from distilbert/distilgpt2")


class PretrainedModel(NetworkModel):
    family, label, settings = "pretrained", "pretrained", PretrainedSettings
    libraries: ClassVar[dict[str, str]] = dict.fromkeys(("torch", "transformers", "tokenizers"), "pretrained")
    default_unit = OWN_UNIT
    adapting_rate = 3e-5

    @classmethod
    def tokenise(
        cls,
        text: Tokens,
        units: VocabularySettings,
        preparation: Preparation | None,
        fixed: Iterable[str] | None,
        settings: PretrainedSettings,
    ) -> Training:
        if units.unit != OWN_UNIT:
            raise LrlmError("a pretrained model has its own tokeniser, so it takes no unit, word list or <unk> rule")
        vocabulary = Vocabulary.of_subwords(hub.tokeniser(settings.from_), OWN_UNIT, preparation, text)
        return Training(vocabulary, vocabulary.encode(text).ids, documents=text.documents)

    @classmethod
    def cost(cls, settings: PretrainedSettings, tokens: float, types: float) -> Cost:
        """For a hundred million weights, since the model's size is unknown until it is fetched."""
        return Cost(20 + tokens * (4e-4 + 3e-3 * settings.epochs), 6000 if settings.epochs else 2500)

    @property
    def chosen_settings(self) -> dict[str, Any]:
        return {"device": self.network.device.type}

    @classmethod
    def fit(cls, training: Training, settings: PretrainedSettings) -> Self:
        network = hub.network(settings.from_, training.vocabulary)
        planned, epochs = training.schedule or [settings.epochs] * 2
        info, trained = fitting.run(network, training, settings, planned, epochs, [cls.family, settings.from_])
        return cls(training.vocabulary, info | {"settings": settings.stored(), "source": network.source}, trained)

    @classmethod
    def restore(cls, vocabulary: Vocabulary, info: Header, arrays: Arrays) -> Self:
        return cls(vocabulary, info, hub.restore(info["source"], vocabulary, arrays))
