"""Sharing out the time between n-grams and networks.

The plan follows from the text's size and the families' cost models, never from the clock, so it repeats exactly.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

from lrlm_core import families
from lrlm_core._support import files
from lrlm_core._support.progress import duration
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.stages.choose.lanes import LANES, Lane
from lrlm_core.study.stages.choose.sizes import Sizes

FITTED_TOKENS = 50_000  # Of validation text, for an n-gram's discounts.
# The n-grams' units, most useful first, and their orders. `shared` is the networks' unit.
ORDERS = {"shared": (5, 3), "word": (4, 3), "small": (6, 4, 8), "char": (8, 6, 10), "medium": (5, 4, 6)}
_PIECES = {"small": 250, "medium": 1000}  # Beyond the letters.
_NGRAM_SHARE = 0.15  # Of the time, at most.
_MOST_NGRAM_TOKENS = 8e6  # Beyond this, an n-gram that is not needed takes too much memory.

# What the rest of the study takes, in seconds: in all, for each word of the corpus, and for each that is held out.
_FIXED, _PER_WORD, _PER_HELD_OUT_WORD = 13.0, 2.5e-6, 2e-5
_MUCH_UNUSED = 0.25


def _ngrams(text: Sizes, seconds: float) -> tuple[dict[str, dict[str, Any]], float]:
    """Each unit's orders to try, and the seconds of one core that they take. Two units are always tried."""
    sizes = {"shared": text.pieces, "char": text.letters} | {
        name: text.letters + more for name, more in _PIECES.items()
    }
    kind, spent = families.declared("ngram"), 0.0
    plan: dict[str, dict[str, Any]] = {}
    for rank, name in product(range(max(map(len, ORDERS.values()))), ORDERS):
        tokens = text.words if name == "word" else text.tokens(sizes[name])
        if rank >= len(ORDERS[name]) or (rank and name not in plan):
            continue
        order = ORDERS[name][rank]
        cost = kind.cost(kind.settings.from_mapping({"order": order}), tokens, 0).seconds
        if not rank:  # The job, its pieces and its fitted model.
            fitted = min(FITTED_TOKENS, tokens * text.valid_words / text.words)
            cost = 1 + 2.2 * cost + text.words * 1e-6 + fitted * order * 4e-6
        if len(plan) < 2 or (spent + cost <= seconds and tokens <= _MOST_NGRAM_TOKENS):
            unit = name if name in ("word", "char") else f"bpe:{sizes[name]}"
            if name in plan or unit not in (own["unit"] for own in plan.values()):
                plan.setdefault(name, {"unit": unit, "orders": []})["orders"].append(order)
                spent += cost
    return plan, spent


def plan(output: Path, corpus: Path, seconds: float, networks: Sequence[str], seed: int, cautions: list[str]) -> None:
    text = Sizes.of(SplitCorpus.load(corpus), seconds)
    held_out = text.valid_words + text.test_words
    free = seconds - _FIXED - _PER_WORD * text.words - _PER_HELD_OUT_WORD * held_out
    ngrams, spent = _ngrams(text, LANES * _NGRAM_SHARE * free)
    lanes: list[dict[str, Any]] = [
        {
            "family": networks[number % len(networks)],
            "pieces": text.pieces if number < len(networks) else (text.pieces + text.letters) // 2,
            "left": free - spent / LANES,
        }
        for number in range(LANES)
    ]
    rehearsed = [Lane(text, **lane) for lane in lanes]
    if not [network for lane in rehearsed for network in lane]:
        cautions = [*cautions, "The time was too short for a network, which would do better; allow more minutes."]
    elif (unused := min(lane.left for lane in rehearsed)) > _MUCH_UNUSED * seconds:
        cautions = [*cautions, f"Only about {duration(seconds - unused)} of the time could be used."]
    made = {"sizes": asdict(text), "ngrams": ngrams, "lanes": lanes, "seed": seed, "cautions": cautions}
    files.write_text(
        output, json.dumps(made | {"adapting_words": max(held_out // 4, 2000) * text.has_documents}, indent=1)
    )
