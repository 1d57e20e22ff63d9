"""Settings declared once, from which the command line, the study's config and validation all derive."""

import keyword
import math
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any, Self
lazy from numbers import Integral, Real

from lrlm_core.errors import LrlmError


def option(
    default: Any,
    kind: type,
    description: str,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
    in_study: bool = True,
    is_output: bool = False,
    is_input: bool = False,
) -> Any:
    """Declare a setting, as a field of a `Settings` class.

    Args:
        default: Its value where none is given. None means that the trainer chooses.
        kind: `int`, `float`, `str` or `bool`.
        description: Its text in `--help`.
        low: The least value of a number.
        high: The greatest value of a number.
        choices: The values that a string may take, if they are few.
        in_study: False for a setting that a study manages itself, such as the name of a file to write.
        is_output: True for the name of a file that training writes, which is then kept off every input.
        is_input: True for what may name a folder that training reads. A study runs again if its files change.

    Returns:
        A dataclass field.

    Example:
        >>> @dataclass(frozen=True)
        ... class Shape(Settings):
        ...     layers: int = option(2, int, "hidden layers", low=1)
        >>> Shape.from_mapping({"layers": 3}).layers
        3
    """
    rule = {"kind": kind, "help": description, "low": low, "high": high, "choices": choices, "in_study": in_study}
    return field(default=default, metadata=rule | {"is_output": is_output, "is_input": is_input})


def field_name(name: str) -> str:
    """Python's name for an option, as in `min_counts` for min-counts and `from_` for from."""
    return name.replace("-", "_") + "_" * keyword.iskeyword(name)


def _check(name: str, value: Any, rule: Any) -> None:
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
    """The base of a frozen dataclass whose fields are made by `option`. Values are checked as it is created."""

    def __post_init__(self) -> None:
        for entry in self.options():
            value = getattr(self, entry.name)
            if value is None and entry.default is None:
                continue
            _check(entry.name, value, entry.metadata)
            object.__setattr__(self, entry.name, entry.metadata["kind"](value))  # NumPy scalars are not JSON.

    @classmethod
    def options(cls) -> list[Field[Any]]:
        """The fields that a user sets. Any other holds what lrlm itself found out."""
        return [entry for entry in fields(cls) if entry.metadata]

    @classmethod
    def names(cls) -> list[str]:
        return [entry.name for entry in cls.options()]

    @classmethod
    def inputs_among(cls, options: Mapping[str, Any]) -> list[str]:
        """The files that these options would have read."""
        named = (options.get(entry.name) for entry in cls.options() if entry.metadata["is_input"])
        folders = (Path(name).expanduser() for name in named if name)
        return [str(file) for folder in folders for file in sorted(folder.glob("*")) if file.is_file()]

    @classmethod
    def outputs_among(cls, options: Mapping[str, Any]) -> list[str]:
        """The files that these options would have written."""
        return [
            options[entry.name] for entry in cls.options() if entry.metadata["is_output"] and options.get(entry.name)
        ]

    @classmethod
    def take(cls, options: dict[str, Any]) -> dict[str, Any]:
        """Remove from `options` those that are this class's, and return them."""
        return {name: options.pop(name) for name in cls.names() if name in options}

    @classmethod
    def from_mapping(cls, given: dict[str, Any]) -> Self:
        known, given = cls.names(), {field_name(name): value for name, value in given.items()}
        for name in given:
            if name not in known:
                raise LrlmError(f"there is no setting {name!r}; the settings are {', '.join(known)}")
        return cls(**given)
