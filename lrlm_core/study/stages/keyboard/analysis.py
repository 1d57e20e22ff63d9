"""What each final model saves a typist on some of the evaluation set."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lrlm_core import families
from lrlm_core.decoding.keyboard import type_out
from lrlm_core.evaluation.bootstrap import Bootstrap
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.csv_files import Row
from lrlm_core.study.stages.final.publishing import file_of

_FEWEST_DOCUMENTS = 10


def keyboard(
    corpus: Path, card: Path, selection: Path, models: Sequence[str], words: int, suggestions: int, seed: int
) -> list[Row]:
    """`points` is the difference from the recommended model, which was not chosen on this text."""
    split, best = SplitCorpus.load(corpus), json.loads(selection.read_bytes())["best"]
    text, groups = split.evaluation, split.split.groups[split.split.evaluation]
    _, firsts, which = np.unique(groups, return_index=True, return_inverse=True)
    before = np.cumsum(text.lengths) - text.lengths
    chosen = np.flatnonzero(before - before[firsts][which] < words / min(len(firsts), _FEWEST_DOCUMENTS))
    chosen = chosen[np.cumsum(text.lengths[chosen]) - text.lengths[chosen] < words]
    typed = {name: type_out(families.load(file_of(card, name)), text.select(chosen), suggestions)[0] for name in models}
    keys, bootstrap = typed[best].keys_unaided, Bootstrap(groups[chosen], text.lengths[chosen], 1000, seed)
    shares = dict(zip(typed, bootstrap.ratios([keys - own.keys_aided for own in typed.values()], keys), strict=True))
    rows = []
    for name, typing in typed.items():
        points, low, high = bootstrap.interval(100 * (shares[name] - shares[best]))
        spread = np.linalg.norm(keys - typing.keys_aided - shares[name][0] * keys)
        rows.append(
            {
                "model": name,
                "words": int(typing.words.sum()),
                "next_word_accuracy": typing.first_right.sum() / typing.words.sum(),
                "next_word_offered": typing.offered.sum() / typing.words.sum(),
                "keystrokes_saved": shares[name][0],
                "standard_error": spread / keys.sum(),  # Over sentences.
            }
            | {"baseline": best, "points": points, "low": low, "high": high}
        )
    return rows
