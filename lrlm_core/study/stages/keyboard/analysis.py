"""What each final model saves a typist on the start of the evaluation set."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lrlm_core import families
from lrlm_core.decoding.keyboard import type_out
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.csv_files import Row
from lrlm_core.study.stages.final.publishing import file_of


def keyboard(corpus: Path, card: Path, models: Sequence[str], words: int, suggestions: int) -> list[Row]:
    text = SplitCorpus.load(corpus).evaluation
    text = text.select(np.cumsum(text.lengths) - text.lengths < words)
    rows = []
    for name in models:
        typing, _ = type_out(families.load(file_of(card, name)), text, suggestions)
        total, saved = typing.keys_unaided.sum(), typing.keys_unaided - typing.keys_aided
        share = saved.sum() / total
        rows.append(
            {
                "model": name,
                "words": int(typing.words.sum()),
                "next_word_accuracy": typing.first_right.sum() / typing.words.sum(),
                "next_word_offered": typing.offered.sum() / typing.words.sum(),
                "keystrokes_saved": share,
                "standard_error": np.linalg.norm(saved - share * typing.keys_unaided) / total,  # Over sentences.
            }
        )
    return rows
