"""Language models for small corpora. docs/toolkit.md describes this interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lrlm_core.errors import LrlmError
lazy from lrlm_core.api import compare
lazy from lrlm_core.api import decode
lazy from lrlm_core.api import evaluate
lazy from lrlm_core.api import export
lazy from lrlm_core.api import keyboard
lazy from lrlm_core.api import load
lazy from lrlm_core.api import mix
lazy from lrlm_core.api import predict
lazy from lrlm_core.api import prepare
lazy from lrlm_core.api import prune
lazy from lrlm_core.api import rescore
lazy from lrlm_core.api import sample
lazy from lrlm_core.api import score
lazy from lrlm_core.api import train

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
