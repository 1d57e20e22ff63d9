"""Settings declared once, from which the command line, the study's config and validation all derive."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, Self

from lrlm_core.errors import LrlmError


def option(
    default: Any,
    kind: type,
    description: str,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
) -> Any:
    """A field of a `Settings` class. A default of None means that the trainer chooses."""
    return field(
        default=default, metadata={"kind": kind, "help": description, "low": low, "high": high, "choices": choices}
    )


def _check(name: str, value: Any, rule: Any) -> None:
    from numbers import Integral, Real

    kind = {int: Integral, float: Real}.get(rule["kind"], rule["kind"])
    if rule["choices"] and value not in rule["choices"]:
        raise LrlmError(f"{name} is {value!r}; choose from {', '.join(rule['choices'])}")
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise LrlmError(f"{name} must be of type {rule['kind'].__name__}, not {value!r}")
    if kind in (Integral, Real) and not (rule["low"] <= value <= rule["high"] and math.isfinite(value)):
        bounds = f"from {rule['low']:g} to {rule['high']:g}" if rule["high"] < math.inf else f"at least {rule['low']:g}"
        raise LrlmError(f"{name} is {value}; it must be {bounds}")


@dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        for entry in fields(self):
            value = getattr(self, entry.name)
            if value is None and entry.default is None:
                continue
            _check(entry.name, value, entry.metadata)
            object.__setattr__(self, entry.name, entry.metadata["kind"](value))  # NumPy scalars are not JSON.

    @classmethod
    def from_mapping(cls, given: dict[str, Any]) -> Self:
        known = [entry.name for entry in fields(cls)]
        for name in given:
            if name not in known:
                raise LrlmError(f"there is no setting {name!r}; the settings are {', '.join(known)}")
        return cls(**given)
