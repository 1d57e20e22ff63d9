"""What a corpus holds (the thesis' Table 1), and what was dropped from it or looks damaged."""

from pathlib import Path

import numpy as np

from lrlm_core._support import storage
from lrlm_core._support.arrays import Ints
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.csv_files import Row
from lrlm_core.text.tokens import EOS, Tokens

_LONG = 8


def _long_ngrams(text: Tokens) -> tuple[Ints, np.ndarray]:
    """Where each run of _LONG words within a sentence starts, and the run as one comparable value."""
    if len(text.ids) < _LONG:
        return np.zeros(0, int), np.zeros(0, f"V{4 * _LONG}")
    windows = np.lib.stride_tricks.sliding_window_view(text.ids, _LONG)
    starts = np.flatnonzero((windows != EOS).all(axis=1))
    return starts, windows[starts].view(f"V{4 * _LONG}").ravel()


def shared_share(train: Tokens, test: Tokens) -> float:
    """The share of test words inside an 8-gram that the training text also has."""
    starts, runs = _long_ngrams(test)
    shared = set(runs.tolist()).intersection(_long_ngrams(train)[1].tolist())
    covered = starts[[run in shared for run in runs.tolist()]][:, None] + np.arange(_LONG)
    return len(np.unique(covered)) / int(test.lengths.sum())


def corpora(corpus: Path, split: Path) -> list[Row]:
    text = SplitCorpus.load(corpus)
    with storage.reading(split, "split") as (header, _):
        repeat_rate = header["repeat_rate"]
    tokens, (train, _, test) = text.tokens, text.round(1)
    words = int(tokens.lengths.sum())
    return [
        {
            "sentences": len(tokens),
            "distinct_words": int(np.count_nonzero(tokens.counts)) - 1,
            "words": words,
            "words_per_sentence": words / len(tokens),
            "characters": int(tokens.characters().sum()),
            "repeat_rate": repeat_rate,
            "oov_rate": float(test.counts[train.counts == 0].sum() / test.lengths.sum()),
            "shared_8gram_rate": shared_share(train, test),
        }
    ]


def cleaning(split: Path) -> list[Row]:
    with storage.reading(split, "split") as (header, _):
        return [finding | {"examples": " ¦ ".join(finding["examples"])} for finding in header["findings"]]
