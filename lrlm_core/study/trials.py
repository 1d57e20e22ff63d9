"""A trained model's saved scores, with what it was."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lrlm_core._support.files import StrPath
from lrlm_core.evaluation import scores
from lrlm_core.evaluation.scores import Scores
lazy from lrlm_core.families import TRAINABLE

SEVERAL_UNITS = "several"


@dataclass(frozen=True)
class Trial:
    conditions: dict[str, Any]  # The family, unit, variant, round, fraction, schedule, seconds and so on.
    settings: dict[str, Any]  # As they were asked for.
    test: Scores
    valid: Scores | None = None

    @property
    def model(self) -> str:
        return model_name(self.conditions["family"], self.conditions["unit"])

    @property
    def settings_used(self) -> dict[str, Any]:
        """With the values that training chose for those that were left to it."""
        return self.settings | self.conditions.get("chosen", {})

    @property
    def validation(self) -> Scores:
        assert self.valid is not None
        return self.valid

    @property
    def for_choosing(self) -> Scores:
        """What the final choice rests on: the test fold or, where that is the evaluation set, the validation text."""
        return self.validation if self.conditions.get("fixed_split") else self.test


def cost(scores: Scores) -> float:
    """What a model's settings are chosen by: perplexity on words, and bits per character on any subword unit."""
    return scores.perplexity if scores.word_starts is None else scores.bits_per_character or scores.perplexity


def require_comparable(trials: Iterable[Trial], scores_of: Callable[[Trial], Scores]) -> None:
    for alike in grouped(trials, lambda trial: (trial.conditions["round"], trial.conditions["unit"])).values():
        scores.require_same_tokens(list(map(scores_of, alike)))


def unit_of_mixture(units: Iterable[str | None]) -> str | None:
    first, *others = dict.fromkeys(units)
    return SEVERAL_UNITS if others else first


def model_name(family: str, unit: str) -> str:
    return family if unit == "word" else f"subword-{family}"


def is_built_in(model: str) -> bool:
    """Whether a name is one that the stages give, as opposed to one from the config's `models`."""
    return model.removeprefix("subword-") in (*TRAINABLE, "mixture", "floor")


def spelt(settings: Mapping[Any, Any]) -> str:
    """As in "hidden 480, dropout 0.17"."""
    shown = {name: f"{round(own, 4):g}" if isinstance(own, float) else own for name, own in settings.items()}
    return ", ".join(f"{name} {own}" for name, own in shown.items() if own is not None)


def save(path: StrPath, trials: Sequence[Trial]) -> None:
    parts = {
        f"{name}-{index}": part
        for index, trial in enumerate(trials)
        for name, part in (("test", trial.test), ("valid", trial.valid))
        if part
    }
    scores.save(path, parts, {"trials": [[trial.conditions, trial.settings] for trial in trials]})


def load(paths: Iterable[StrPath]) -> list[Trial]:
    return [
        Trial(conditions, settings, parts[f"test-{index}"], parts.get(f"valid-{index}"))
        for parts, info in map(scores.load, paths)
        for index, (conditions, settings) in enumerate(info["trials"])
    ]


def grouped[Key: Hashable](trials: Iterable[Trial], key: Callable[[Trial], Key]) -> dict[Key, list[Trial]]:
    groups: dict[Key, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(key(trial), []).append(trial)
    return groups
