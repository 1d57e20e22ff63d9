"""The types of the config's values, and the base of its sections."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from lrlm_core._support import limits
from lrlm_core.text.subwords import OWN_UNIT, parse_unit

Item = TypeVar("Item")


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )


def listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def as_number(value: Any) -> Any:
    """YAML reads 1e5 as text, and `--config` passes all values as text."""
    if isinstance(value, bool):
        raise ValueError("a number is needed, not true or false")
    if isinstance(value, str) and re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", value.strip()):
        value = float(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


Some = Annotated[
    list[Item], BeforeValidator(listed), Field(min_length=1), AfterValidator(lambda items: list(dict.fromkeys(items)))
]
Grid = Annotated[Some[Item], AfterValidator(sorted)]
Count = Annotated[int, BeforeValidator(as_number), Field(ge=1)]
Order = Annotated[Count, Field(le=limits.ORDER)]
Hidden = Annotated[Count, Field(le=limits.HIDDEN_UNITS)]
Threads = Annotated[Count, Field(le=64)]
Fraction = Annotated[float, Field(gt=0, le=1)]
Name = Annotated[str, AfterValidator(lambda name: " ".join(name.split())), Field(min_length=1, max_length=100)]


def _subword_unit(unit: str) -> str:
    if parse_unit(unit)[0] in ("word", OWN_UNIT):
        raise ValueError("choose char, bpe:N or unigram:N")
    return unit


SubwordUnit = Annotated[str, AfterValidator(_subword_unit)]
