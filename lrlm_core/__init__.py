"""Language models for small corpora. docs/toolkit.md describes this interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lrlm_core.errors import LrlmError

if TYPE_CHECKING:
    from lrlm_core.api import (
        compare,
        decode,
        evaluate,
        export,
        keyboard,
        load,
        mix,
        predict,
        prepare,
        prune,
        rescore,
        sample,
        score,
        train,
    )

__version__ = "0.2.0"
__all__ = [
    "LrlmError",
    "compare",
    "decode",
    "evaluate",
    "export",
    "keyboard",
    "load",
    "mix",
    "predict",
    "prepare",
    "prune",
    "rescore",
    "sample",
    "score",
    "train",
]


def __getattr__(name: str) -> Any:
    """Import NumPy only once something needs it, so that the command line can set its threads first."""
    if name in __all__:
        return getattr(import_module("lrlm_core.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
