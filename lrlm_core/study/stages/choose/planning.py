"""Sharing out the time: which n-grams to try, and which networks to train, how large and for how long.

The plan follows from the text's size and the families' cost models, never from the clock, so it repeats exactly.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lrlm_core import families
from lrlm_core._support import files
from lrlm_core._support.progress import duration
from lrlm_core.neural.settings import LSTM_WIDTH, MOST_EPOCHS, TRANSFORMER_WIDTH, width_for
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.text.subwords import Subwords, pieces_for

LANES = 2  # The cores that the minutes are for. Each trains networks of one family, one after another.
MIXED_PER_LANE = 2
FITTED_TOKENS = 50_000  # Of validation text, for an n-gram's discounts.
# The n-grams' units, most useful first, and their orders. `shared` is the networks' unit.
ORDERS = {"shared": (5, 3), "word": (4, 3), "small": (6, 4, 8), "char": (8, 6, 10), "medium": (5, 4, 6)}
_PIECES = {"small": 250, "medium": 1000}  # Beyond the letters.
_NGRAM_SHARE = 0.15  # Of the time, at most.
_MOST_NGRAM_TOKENS = 8e6  # Beyond this, an n-gram that is not needed takes too much memory.

# What the rest of the study takes, in seconds: in all, for each word of the corpus, and for each that is held out.
_FIXED, _PER_WORD, _PER_HELD_OUT_WORD = 20.0, 2.5e-6, 2e-5
_SCORING, _ADAPTING = 0.6, 3.0  # A token's cost, against training on it.
_ADAPTING_STEP = 1e-4  # More seconds for each token that is adapted to.
_CACHE_WORDS = 8000  # What a mixture adapts to while it is fitted.
_WORDS_PER_SECOND = 1000  # What a network can learn from. Pieces for more text than that would only slow it down.
_LEAST_SECONDS, _MUCH_UNUSED = 8, 0.25
_LITTLE_WORDS, _EPOCHS_ON_LITTLE = 30_000, 16  # A longer run on so little overfits, and stops early.
_EPOCHS_BEFORE_WIDTH, _FEWEST_FURTHER_EPOCHS = 4, 8


class _Family(NamedTuple):
    width: int  # For a million tokens.
    narrowest: int
    epochs: int
    dropouts: tuple[float, ...] = ()  # To try besides its own.


NETWORKS = {
    "transformer": _Family(TRANSFORMER_WIDTH, 96, MOST_EPOCHS, (0.15, 0.25)),
    "lstm": _Family(LSTM_WIDTH, 160, MOST_EPOCHS, (0.3, 0.45)),
    "rnn": _Family(320, 96, 12),
}


class _Text:
    """The sizes on which costs depend."""

    def __init__(self, corpus: SplitCorpus, seconds: float) -> None:
        train, valid, test = corpus.round(1)
        self.words, self.valid_words, self.test_words = (len(part.ids) for part in (train, valid, test))
        self.has_documents = corpus.in_documents and len(train) >= 2 * len(np.unique(train.documents))
        used = [word for word, count in zip(train.words, train.counts.tolist(), strict=True) if count]
        self.letters, self.characters = len(set("".join(used))), int(train.characters().sum())
        self.pieces = self.letters + pieces_for(min(self.words, _WORDS_PER_SECOND * seconds))
        self._shared_tokens = len(Subwords.fit(train, f"bpe:{self.pieces}").encode(train))
        self.mixing_words = min(self.valid_words, max(3000, round(20 * seconds)))

    def tokens(self, pieces: int) -> float:
        """Between the characters and the shared unit, a token's length grows with the logarithm of the pieces."""
        growth = np.log(pieces / self.letters) / np.log(self.pieces / self.letters)
        return self.characters / (1 + growth * (self.characters / self._shared_tokens - 1))


def _ngrams(text: _Text, seconds: float) -> tuple[dict[str, dict[str, Any]], float]:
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


class _Network(NamedTuple):
    family: str
    pieces: int
    hidden: int
    epochs: int
    dropout: float | None = None
    share: float = 1.0  # Of the training text.

    def seconds(self, text: _Text, is_mixed: bool) -> float:
        """One that is mixed is then scored while the other cores wait, so that counts for each lane."""
        kind, whole = families.declared(self.family), text.tokens(self.pieces)

        def cost(tokens: float, epochs: int) -> float:
            settings = kind.settings.from_mapping({"hidden": self.hidden, "epochs": epochs})
            return kind.cost(settings, tokens, self.pieces + 256).seconds

        per_word = (cost(1e6, 2) - cost(1e6, 1)) / 1e6 * whole / text.words
        validated = min(text.mixing_words, 40_000 * text.words / whole) * self.epochs + text.mixing_words
        scored = 2 * text.mixing_words + text.valid_words + text.test_words
        adapting = _ADAPTING * per_word + _ADAPTING_STEP * whole / text.words
        mixing = _SCORING * per_word * scored + adapting * min(_CACHE_WORDS, 2 * text.mixing_words)
        own_rate = adapting * min(text.mixing_words, self.epochs * self.share * text.words / 300, 2000) * 3
        training = cost(self.share * whole, self.epochs) + _SCORING * per_word * validated
        return training + own_rate * text.has_documents + LANES * mixing * is_mixed


def _usual(family: str, text: _Text) -> _Family:
    usual = NETWORKS[family]
    return usual._replace(epochs=min(usual.epochs, _EPOCHS_ON_LITTLE)) if text.words < _LITTLE_WORDS else usual


def _first(family: str, pieces: int, text: _Text, seconds: float) -> _Network | None:
    """The usual network or, as time gets short: fewer epochs, then a narrower one, then part of the text."""
    usual = _usual(family, text)
    widest = width_for(round(text.tokens(pieces)), usual.width)
    widths = range(widest, min(widest, usual.narrowest) - 1, -32)
    longest = _Network(family, pieces, widest, usual.epochs * 4 // 3)
    most = usual.epochs if longest.seconds(text, True) <= seconds else longest.epochs  # Else no second one would fit.
    shapes = [(widest, epochs, 1.0) for epochs in range(most, _EPOCHS_BEFORE_WIDTH, -1)]
    shapes += ((width, epochs, 1.0) for epochs in range(_EPOCHS_BEFORE_WIDTH, 0, -1) for width in widths)
    shapes += ((widths[-1], 1, share / 100) for share in range(95, 4, -5))
    networks = (_Network(family, pieces, width, epochs, None, share) for width, epochs, share in shapes)
    if not (first := next((each for each in networks if each.seconds(text, True) <= seconds), None)):
        return None
    longer = (first._replace(epochs=epochs) for epochs in range(most, first.epochs, -1))
    return next((each for each in longer if each.seconds(text, True) <= seconds), first)


def _variations(first: _Network, text: _Text) -> Iterator[_Network]:
    """Those that change least come first."""
    usual, more = _usual(first.family, text), first.pieces - text.letters
    choices: tuple[Sequence[Any], ...] = (1, 0.4, 2.5), (None, *usual.dropouts), (1, 1.5, 2), (1, 2)
    for ranks in sorted(product(*(range(len(own)) for own in choices)), key=lambda own: (sum(own), own[::-1]))[1:]:
        pieces, dropout, width, epochs = (own[rank] for own, rank in zip(choices, ranks, strict=True))
        shape = 32 * round(first.hidden * width / 32), usual.epochs * epochs
        yield _Network(first.family, text.letters + round(more * pieces), *shape, dropout)


def _lane(family: str, pieces: int, text: _Text, seconds: float) -> tuple[list[_Network], float]:
    """Its networks, and the seconds that are left."""
    if seconds < _LEAST_SECONDS or not (first := _first(family, pieces, text, seconds)):
        return [], max(seconds, 0)
    lane, left = [first], seconds - first.seconds(text, True)
    for variation in _variations(first, text):
        shorter = (
            variation._replace(epochs=epochs) for epochs in range(variation.epochs, _FEWEST_FURTHER_EPOCHS - 1, -1)
        )
        is_mixed = len(lane) < MIXED_PER_LANE
        if network := next((each for each in shorter if each.seconds(text, is_mixed) <= left), None):
            lane.append(network)
            left -= network.seconds(text, is_mixed)
    return lane, left


def _task(network: _Network, text: _Text, seed: int) -> dict[str, Any]:
    options: dict[str, Any] = {"hidden": network.hidden, "epochs": network.epochs, "seed": seed, "threads": 1}
    options |= {"dropout": network.dropout} if network.dropout else {}
    options |= {"context": "document"} if text.has_documents else {}
    return {"family": network.family, "unit": f"bpe:{network.pieces}", "options": options, "share": network.share}


def plan(output: Path, corpus: Path, seconds: float, networks: Sequence[str], seed: int, cautions: list[str]) -> None:
    text = _Text(SplitCorpus.load(corpus), seconds)
    held_out = text.valid_words + text.test_words
    free = seconds - _FIXED - _PER_WORD * text.words - _PER_HELD_OUT_WORD * held_out
    ngrams, spent = _ngrams(text, LANES * _NGRAM_SHARE * free)
    lanes, unused = [], []
    for number in range(LANES):
        pieces = text.pieces if number < len(networks) else (text.pieces + text.letters) // 2
        lane, left = _lane(networks[number % len(networks)], pieces, text, free - spent / LANES)
        lanes.append([_task(network, text, seed + LANES * index + number) for index, network in enumerate(lane)])
        unused.append(left)
    if not any(lanes):
        cautions = [*cautions, "The time was too short for a network, which would do better; allow more minutes."]
    elif min(unused) > _MUCH_UNUSED * seconds:
        cautions = [*cautions, f"Only about {duration(seconds - min(unused))} of the time could be used."]
    made = {"ngrams": ngrams, "lanes": lanes, "mixing_words": text.mixing_words, "cautions": cautions}
    made |= {"adapting_words": max(held_out // 4, 2000) * text.has_documents}
    files.write_text(output, json.dumps(made | {"seconds": max(seconds - min(unused), seconds - free)}, indent=1))
