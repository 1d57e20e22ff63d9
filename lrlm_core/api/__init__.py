"""The toolkit's operations.

A text is a path (a file, a folder or a glob), or an iterable of sentences, each a string or a list of tokens. A model
is a model or its path. Bad input raises `LrlmError`. The examples assume `import lrlm_core as lrlm`.
"""

from lrlm_core.api.making import mix, prepare, prune, train
from lrlm_core.api.measuring import compare, evaluate, score
from lrlm_core.api.speech import decode, export, rescore
from lrlm_core.api.writing import keyboard, predict, sample
from lrlm_core.families import load

__all__ = [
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
