"""The n-gram family."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from lrlm_core._support import limits
from lrlm_core._support.arrays import Floats, Ids
from lrlm_core._support.files import StrPath
from lrlm_core._support.settings import Settings, option
from lrlm_core._support.storage import Arrays, Header
from lrlm_core.errors import LrlmError
from lrlm_core.model import Cost, Model, Passage, State, Training
from lrlm_core.ngram import counts, estimation, trie
from lrlm_core.ngram._automaton import Automaton
from lrlm_core.ngram.smoothing import METHODS, Evidence, find_method
from lrlm_core.ngram.trie import Level, Trie
from lrlm_core.text.tokens import BOS, EOS
from lrlm_core.text.vocabulary import Vocabulary
lazy from lrlm_core.ngram import arpa_reading, arpa_writing
lazy from lrlm_core.ngram.assembly import with_suffixes

KENLM_ORDER = 6  # The highest that its usual build reads.
_NOTHING = -2  # In place of a token that is yet to be fed.


@dataclass(frozen=True)
class NgramSettings(Settings):
    order: int = option(5, int, "the longest n-gram", low=1, high=limits.ORDER)
    smoothing: str = option("modified-kneser-ney", str, f"one of {', '.join(METHODS)}")
    min_counts: str = option("1", str, "a count cut-off for each order, as in 1,1,2; the last serves the rest")

    def __post_init__(self) -> None:
        super().__post_init__()
        find_method(self.smoothing)
        if not re.fullmatch(r"1(,[1-9]\d{0,8})*", self.min_counts):
            raise LrlmError(
                f"min_counts is {self.min_counts!r}; give whole numbers that start with 1, as in 1,1,2 (to drop rare "
                "words, set unk_below)"
            )


class NgramModel(Model):
    family, label = "ngram", "n-gram"
    settings = NgramSettings

    def __init__(self, vocabulary: Vocabulary, info: Header, levels: Trie) -> None:
        super().__init__(vocabulary, info)
        self.levels = levels
        self.normalised = bool(info.get("normalised", True))

    @classmethod
    def cost(cls, settings: NgramSettings, tokens: float, types: float) -> Cost:
        return Cost(tokens * settings.order * 5e-8, tokens * (40 + 20 * settings.order) / 1e6)

    @classmethod
    def fit(cls, training: Training, settings: NgramSettings) -> Self:
        method = find_method(settings.smoothing)
        if method.needs_validation and training.valid is None and training.schedule is None:
            raise LrlmError(f"{settings.smoothing} is fitted on validation text; give some with --valid")
        counted = counts.count(training.ids, len(training.vocabulary), settings.order)
        min_counts = list(map(int, settings.min_counts.split(",")))
        evidence = Evidence(counted, training.valid, fitted=training.schedule, min_counts=min_counts)
        levels = estimation.estimate(method, evidence)
        info = {"settings": asdict(settings), "notes": evidence.notes, "normalised": method.normalised}
        if evidence.fitted is not None:
            info["schedule"] = evidence.fitted
        if training.valid and method.normalised:
            log_probs = trie.score(levels, training.valid.ids)
            info["valid_perplexity"] = 10 ** -float(log_probs.mean(where=training.valid.scored, dtype=np.float64))
        return cls(training.vocabulary, info, levels)

    @property
    def order(self) -> int:
        return len(self.levels)

    def log_probs(self, ids: Ids) -> Floats:
        return trie.score(self.levels, ids)

    @cached_property
    def automaton(self) -> Automaton:
        return Automaton(self.levels, self.vocabulary)

    def boundaries(self, passage: Passage) -> Floats:
        return self.automaton.endings(passage.ids)

    def _fed(self, state: State, token: int) -> int:
        return state if token == _NOTHING else self.automaton.feed(state or 0, token)

    def step(self, states: Sequence[State], tokens: Sequence[int]) -> tuple[list[State], Floats]:
        after, log_probs = (
            list(map(self._fed, states, tokens, strict=True)),
            np.empty((len(states), len(self.vocabulary)), np.float32),
        )
        for state, row in zip(after, log_probs, strict=True):
            self.automaton.distribution(state, row)
        return after, log_probs

    def follow(self, state: State, token: int, runs: Sequence[Sequence[int]]) -> tuple[State, Floats]:
        scores = np.zeros((len(runs), max(map(len, runs))), np.float32)
        return self.automaton.follow(self._fed(state, token), runs, scores), scores

    def begin(self) -> int:
        return self.automaton.start

    @cached_property
    def advance(self) -> Callable[[int, str], tuple[float, int]]:
        """The kernel's own method, since a call through Python would take longer than the look-up."""
        return self.automaton.advance

    def unfed(self, state: int) -> tuple[State, int]:
        return state, _NOTHING

    def starts_sentence(self, state: int) -> bool:
        return state == self.automaton.start

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name not in ("automaton", "advance")}

    def for_kenlm(self) -> Self:
        """KenLM refuses a model of order 1, so that gets one bigram, which changes no score."""
        if self.order > 1:
            return self
        (words,) = self.levels
        starts, last = (np.arange(len(words) + 1) > BOS).astype(np.int32), np.array([EOS], np.int32)
        levels = [
            replace(words, backoffs=np.zeros_like(words.log_probs)),
            Level(starts, last, words.log_probs[last], words.backoffs),
        ]
        return type(self)(self.vocabulary, self.info, levels)

    def arrays(self) -> Arrays:
        numbered = enumerate(self.levels, 1)
        return {
            f"{order}/{part.name}": getattr(level, part.name) for order, level in numbered for part in fields(Level)
        }

    @classmethod
    def restore(cls, vocabulary: Vocabulary, info: Header, arrays: Arrays) -> Self:
        orders = range(1, len(arrays) // len(fields(Level)) + 1)
        limits.require_at_most(len(orders), limits.ORDER, "the order")
        levels = [Level(*(arrays[f"{order}/{part.name}"] for part in fields(Level))) for order in orders]
        trie.check(levels, len(vocabulary))
        return cls(vocabulary, info, levels)

    def save_arpa(self, path: StrPath) -> None:
        levels = self.levels
        if "settings" not in self.info:  # Training leaves no gaps, but another tool's pruning may have.
            levels = with_suffixes(levels)
        arpa_writing.write(path, levels, self.vocabulary, self.normalised)

    @classmethod
    def load_arpa(cls, path: StrPath) -> Self:
        levels, vocabulary, normalised = arpa_reading.read(path)
        return cls(vocabulary, {"normalised": normalised}, levels)
