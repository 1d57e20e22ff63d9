"""Rough time and memory for each job, from the corpus' size and the model's, before anything has been read."""

import math
from collections.abc import Sequence
from pathlib import Path

from lrlm_core import families
from lrlm_core.model import Cost
from lrlm_core.study.config.schema import Config, Corpus, Source
from lrlm_core.study.jobs.sources import PlannedSource
from lrlm_core.study.runs import Run
from lrlm_core.text.subwords import OWN_UNIT, parse_unit, pieces_for

_BYTES_PER_WORD = 7
DOWNLOAD_BYTES = 3_000_000  # Where the config does not give a download's size.
_PACKED = ".gz", ".zip", ".tgz", ".bz2", ".xz"
_PIECES_PER_WORD = {OWN_UNIT: 4, "word": 1.08, "char": 7.5, "bpe": 2.2, "unigram": 2.2}


def _words_in(source: Source, planned: PlannedSource) -> float:
    if source.generate:
        return source.generate.words
    sizes = [(file["path"], Path(file["path"]).stat().st_size) for file in planned["files"]]
    sizes = sizes or [(planned["name"], source.bytes or DOWNLOAD_BYTES)]
    return sum(size * (3 if name.endswith(_PACKED) else 1) for name, size in sizes) / _BYTES_PER_WORD


class Costs:
    def __init__(self, config: Config, corpus: Corpus, planned: Sequence[PlannedSource]) -> None:
        raw = sum(map(_words_in, [*corpus.sources, *corpus.valid, *corpus.test], planned, strict=True))
        self.words = min(raw, config.prepare.max_words or math.inf)
        self.preparing = Cost(0.3 + raw * 3e-6, 200 + raw * 250e-6)
        self.analysing = Cost(0.3 + self.words * 1e-6, 300 + self.words * 500e-6)
        self.publishing = Cost(1 + self.words * 2e-5, 1000 + self.words * 2500e-6)  # Every final model at once.

    def training(self, run: Run, words: float | None = None) -> Cost:
        words = 0.8 * run.fraction * (words or self.words)
        kind, pieces = parse_unit(run.unit)
        pieces = pieces or (100 if kind == "char" else pieces_for(words))
        tokens, types = words * _PIECES_PER_WORD[kind], 2.5 * words**0.75 if kind == "word" else 256 + pieces
        costs = [families.declared(run.family).cost(settings, tokens, types) for settings in run.settings]
        fitting = 0 if kind == "word" else words * 3e-6
        return Cost(0.25 + fitting + sum(cost.seconds for cost in costs), 200 + max(cost.megabytes for cost in costs))
