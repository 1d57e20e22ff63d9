"""A trained model's saved scores, with what it was."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from lrlm_core._support.files import StrPath
from lrlm_core.evaluation import scores
from lrlm_core.evaluation.scores import Scores

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Trial:
    facts: dict[str, Any]  # The family, unit, variant, round, fraction, schedule, seconds and so on.
    settings: dict[str, Any]
    test: Scores
    valid: Scores | None = None

    @property
    def model(self) -> str:
        return model_name(self.facts["family"], self.facts["unit"])

    @property
    def validation(self) -> Scores:
        assert self.valid is not None
        return self.valid


def model_name(family: str, unit: str) -> str:
    return family if unit == "word" else f"subword-{family}"


def save(path: StrPath, trials: Sequence[Trial]) -> None:
    parts = {
        f"{name}-{index}": part
        for index, trial in enumerate(trials)
        for name, part in (("test", trial.test), ("valid", trial.valid))
        if part
    }
    scores.save(path, parts, {"trials": [[trial.facts, trial.settings] for trial in trials]})


def load(paths: Iterable[StrPath]) -> list[Trial]:
    return [
        Trial(facts, settings, parts[f"test-{index}"], parts.get(f"valid-{index}"))
        for parts, info in map(scores.load, paths)
        for index, (facts, settings) in enumerate(info["trials"])
    ]


def grouped(trials: Iterable[Trial], key: Callable[[Trial], Key]) -> dict[Key, list[Trial]]:
    groups: dict[Key, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(key(trial), []).append(trial)
    return groups
