"""Rough time and memory for each job, from the corpus' size and the model's, before anything has been read."""

import math
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from lrlm_core.rnn.recipes import RECIPES
from lrlm_core.study.config.schema import Config, Corpus, Source
from lrlm_core.study.runs import Run
from lrlm_core.text import reading

_BYTES_PER_WORD = 7
DOWNLOAD_BYTES = 3_000_000  # Where the config does not give a download's size.
_PACKED = ".gz", ".zip", ".tgz", ".bz2", ".xz"
_PIECES_PER_WORD = {"word": 1.08, "char": 7.5, "bpe": 2.2, "unigram": 2.2}
_NEURAL_SECONDS = {"ffnn": 50, "lstm": 75, "transformer": 75}  # An epoch's arithmetic at a million tokens.


class Cost(NamedTuple):
    seconds: float  # On one core.
    megabytes: float

    def mem_mb(self, attempt: int) -> int:
        """Doubled at each retry."""
        return math.ceil(1.5 * self.megabytes * 2 ** (attempt - 1))

    def runtime(self, attempt: int) -> int:
        """In minutes, with room for a slower CPU and a longer run; doubled at each retry."""
        return math.ceil((4 + 5 * self.seconds / 60) * 2 ** (attempt - 1))


def _words_in(source: Source) -> float:
    if source.generate:
        return source.generate.words
    if source.path:
        sizes = [(file.name, file.stat().st_size) for file in reading.find_files(source.path)]
    else:
        sizes = [(urlsplit(source.url or "").path, source.bytes or DOWNLOAD_BYTES)]
    return sum(size * (3 if name.endswith(_PACKED) else 1) for name, size in sizes) / _BYTES_PER_WORD


class Costs:
    def __init__(self, config: Config, corpus: Corpus) -> None:
        raw = sum(map(_words_in, [*corpus.sources, *corpus.test]))
        self.words = min(raw, config.prepare.max_words or math.inf)
        self.preparing = Cost(0.3 + raw * 3e-6, 200 + raw * 250e-6)
        self.analysing = Cost(0.3 + self.words * 1e-6, 300 + self.words * 500e-6)
        self.publishing = Cost(1 + self.words * 2e-5, 1000 + self.words * 2500e-6)  # Every final model at once.

    def training(self, run: Run, words: float | None = None) -> Cost:
        words = 0.8 * run.fraction * (words or self.words)
        tokens = words * _PIECES_PER_WORD[run.unit.partition(":")[0]]
        types = 2.5 * words**0.75 if run.unit == "word" else 256 + int(run.unit.partition(":")[2] or 100)
        costs = [_one_model(run.family, settings, tokens, types) for settings in run.grid]
        fitting = 0 if run.unit == "word" else words * 3e-6
        return Cost(0.25 + fitting + sum(cost.seconds for cost in costs), 200 + max(cost.megabytes for cost in costs))


def _one_model(family: str, settings: dict[str, Any], tokens: float, types: float) -> Cost:
    if family == "ngram":
        return Cost(tokens * settings["order"] * 5e-8, tokens * (60 + 40 * settings["order"]) / 1e6)
    if family == "rnn":
        hidden, batched = settings["hidden"], RECIPES[settings["recipe"]].adaptive
        operations = 6 * hidden * (hidden + 100 + types / 100)
        epochs, each = settings["epochs"] or (7 if batched else 10), 3e-7 + operations / (1.3e11 if batched else 5e10)
        seconds = epochs * tokens * each
        return Cost(seconds, (tokens * 100 + 2 * types * hidden * 40) / 1e6)  # Twice the types, for agglutination.
    epoch = _NEURAL_SECONDS[family] * (tokens / 1e6) ** 1.6 + tokens * 4e-5
    return Cost(3 + (settings["epochs"] or 30) * epoch, 1500 + tokens * 300e-6)


def duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{math.ceil(seconds / 60)} min"
