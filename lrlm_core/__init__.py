"""Language models for small corpora. docs/toolkit.md describes this interface."""

from lrlm_core.errors import LrlmError
lazy from lrlm_core.api import (  # So that the command line can set its threads before NumPy loads.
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
