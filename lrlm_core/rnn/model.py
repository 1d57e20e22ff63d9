"""The RNN family."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from lrlm_core._support import limits, parallel
from lrlm_core._support.arrays import Floats, Ids, Ints
from lrlm_core._support.drawing import pick
from lrlm_core._support.progress import Progress
from lrlm_core._support.settings import Settings, option
from lrlm_core._support.storage import Arrays, Header
from lrlm_core.errors import LrlmError
from lrlm_core.model import Cost, Model, Passage, Scored, State, Training, context_option
from lrlm_core.rnn import adapting, classes, schedules
from lrlm_core.rnn.recipes import BASE_RATE, RECIPES, Tuning, tune
from lrlm_core.rnn.streams import natural_log_probs, stretches
from lrlm_core.rnn.trainer import Diverged, Trainer, initial_weights
from lrlm_core.rnn.weights import Weights
from lrlm_core.text.tokens import BOS, previous_tokens
from lrlm_core.text.vocabulary import Vocabulary

_ATTEMPTS = 6
_VALIDATED_LENGTH = 2000
_LOG10_E = np.float32(math.log10(math.e))


@dataclass(frozen=True)
class RnnSettings(Settings):
    hidden: int = option(100, int, "units in the hidden layer", low=1, high=limits.HIDDEN_UNITS)
    recipe: str = option("tuned", str, "how to train; rnnlm is the thesis' way", choices=tuple(RECIPES))
    epochs: float | None = option(
        None, float, "train this long (default: until validation is flat)", low=1e-3, high=1e4
    )
    classes: int | None = option(
        None, int, "frequency classes (default: 100 or more for words; pieces go by first letter)", low=1, high=1e4
    )
    depth: int | None = option(None, int, "steps of back-propagation (default: 8; 5 in rnnlm)", low=1, high=256)
    learning_rate: float = option(BASE_RATE, float, "scales every step size", low=1e-9)
    context: str = context_option()
    threads: int = option(1, int, "the result repeats exactly for a given number", low=1, high=64)
    seed: int = option(1, int, "for the first weights, the order of sentences and dropout", low=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threads > 1 and not RECIPES[self.recipe].adaptive:
            raise LrlmError(f"the recipe {self.recipe} learns one token at a time, so it runs on one thread")


class RnnModel(Model):
    family, label = "rnn", "RNN"
    settings = RnnSettings
    adapting_rate = 0.02

    def __init__(self, vocabulary: Vocabulary, info: Header, weights: Weights) -> None:
        super().__init__(vocabulary, info)
        self.weights = weights
        self.looks_back = info.get("settings", {}).get("context", "sentence")

    @classmethod
    def cost(cls, settings: RnnSettings, tokens: float, types: float) -> Cost:
        hidden, batched = settings.hidden, RECIPES[settings.recipe].adaptive
        operations = 6 * hidden * (hidden + 100 + types / 100)
        epochs, each = settings.epochs or (5.5 if batched else 10), 2.5e-7 + operations / (1.45e11 if batched else 5e10)
        megabytes = (tokens * 100 + 2 * types * hidden * 40) / 1e6  # Twice the types, for agglutinating languages.
        return Cost(epochs * tokens * each, megabytes)

    @property
    def chosen_settings(self) -> dict[str, Any]:
        settings = self.info["settings"]
        return {
            "classes": len(self.weights.class_starts) - 1,
            "depth": settings["depth"] or RECIPES[settings["recipe"]].depth,
            "epochs": settings["epochs"] or self.epochs_kept,
            "learning_rate": self.info.get("learning_rate", settings["learning_rate"]),
        }

    @property
    def epochs_kept(self) -> float:
        return sum(share for share, _ in self.info["schedule"])

    @classmethod
    def fit(cls, training: Training, settings: RnnSettings) -> Self:
        training.require_a_way_to_stop(settings.epochs)
        sizes = len(training.ids), len(training.vocabulary), bool(training.vocabulary.subwords)
        tuning = tune(RECIPES[settings.recipe], settings.hidden, settings.depth, settings.threads, *sizes)
        notes: list[str] = []
        rate = settings.learning_rate
        with parallel.one_blas_thread(), Progress(training.show_progress) as progress:
            for _ in range(_ATTEMPTS):
                try:
                    weights, info = _train(training, settings, tuning, rate / BASE_RATE, progress)
                    info |= {"settings": asdict(settings), "notes": notes, "learning_rate": rate}
                    return cls(training.vocabulary, info, weights)
                except Diverged:
                    notes.append(f"training diverged at learning rate {rate:g}, and began again at {rate / 4:g}")
                    rate /= 4
        raise LrlmError(f"training diverged at every learning rate from {settings.learning_rate:g} to {rate * 4:g}")

    def log_probs(self, ids: Ids) -> Floats:
        return self.read(Passage(ids, np.array([0, len(ids)]))).log_probs

    def read(self, passage: Passage) -> Scored:
        log_probs = natural_log_probs(self.weights, passage.ids, self.units_of(passage)) * _LOG10_E
        return Scored(log_probs, None if passage.boundary is None else self.boundaries(passage))

    def read_adapting(self, passage: Passage, rate: float) -> Scored:
        if passage.boundary is not None:  # The kernel gives no whole distributions, so only a cache can adapt here.
            return self.read(passage)
        inputs = previous_tokens(passage.ids, self.units_of(passage))
        return Scored(adapting.natural_log_probs(self.weights, inputs, passage.ids, passage.offsets, rate) * _LOG10_E)

    def _advance(self, states: Sequence[State], tokens: Sequence[int]) -> Floats:
        weights = self.weights
        embeddings, recurrent, _, _ = weights.learned.values()
        start = np.full(weights.hidden, weights.start, np.float32)
        before = np.stack([start if state is None else state for state in states])
        return np.tanh((embeddings[list(tokens)] + before @ recurrent) / 2) / 2 + np.float32(0.5 - weights.centre)

    def step(self, states: Sequence[State], tokens: Sequence[int]) -> tuple[list[State], Floats]:
        weights, starts, hidden = self.weights, self.weights.class_starts, self._advance(states, tokens)
        _, _, output, biases = weights.learned.values()
        logits = hidden @ output.T + biases
        blocks, sizes = starts, np.diff(starts, append=len(output))  # Each class's words, then the classes.
        logits -= np.repeat(np.maximum.reduceat(logits, blocks, axis=1), sizes, axis=1)
        logits -= np.repeat(np.log(np.add.reduceat(np.exp(logits), blocks, axis=1)), sizes, axis=1)
        by_rank = logits[:, : starts[-1]] + np.repeat(logits[:, starts[-1] :], sizes[:-1], axis=1)
        log_probs = by_rank[:, weights.ranks] * _LOG10_E
        log_probs[:, BOS] = -np.inf
        return list(hidden), log_probs

    def draw(self, states: Sequence[State], tokens: Sequence[int], uniforms: Floats) -> tuple[list[State], list[int]]:
        """A class and then one of its words, so that the rest of the vocabulary costs nothing."""
        starts, hidden = self.weights.class_starts, self._advance(states, tokens)
        _, _, output, biases = self.weights.learned.values()
        groups, uniforms = pick(hidden @ output[starts[-1] :].T + biases[starts[-1] :], uniforms)
        drawn = []
        for state, first, stop, uniform in zip(hidden, starts[groups], starts[groups + 1], uniforms, strict=True):
            logits = output[first:stop] @ state + biases[first:stop]
            drawn.append(first + (pick(logits[None], uniform[None])[0][0] if stop - first > 1 else 0))
        return list(hidden), self._ids_by_rank[drawn].tolist()

    @cached_property
    def _ids_by_rank(self) -> Ints:
        return np.argsort(self.weights.ranks)[1:]  # BOS has the rank -1.

    def arrays(self) -> Arrays:
        weights = self.weights
        state = np.array([weights.centre, weights.start])
        return weights.learned | {"ranks": weights.ranks, "class_starts": weights.class_starts, "state": state}

    @classmethod
    def restore(cls, vocabulary: Vocabulary, info: Header, arrays: Arrays) -> Self:
        ranks, starts, (size, hidden) = arrays["ranks"], arrays["class_starts"], arrays["embeddings"].shape
        if not (
            size == len(vocabulary) == starts[-1] + 1
            and arrays["recurrent"].shape == (hidden, hidden)
            and hidden > 0
            and ranks.dtype == starts.dtype == np.int32
            and np.array_equal(np.sort(ranks), np.arange(-1, size - 1))
            and ranks[BOS] == -1
            and starts[0] == 0
            and np.diff(starts).min() > 0
        ):
            raise ValueError("the network's arrays do not fit together")
        weights = Weights.zeros(hidden, ranks, starts, *arrays["state"].tolist())
        weights.assign(arrays)
        return cls(vocabulary, info, weights)


def _train(
    training: Training, settings: RnnSettings, tuning: Tuning, rate: float, progress: Progress
) -> tuple[Weights, Header]:
    random = np.random.default_rng(settings.seed)
    counts = np.bincount(training.ids, minlength=len(training.vocabulary))
    if isinstance(training.start_from, RnnModel):
        weights = training.start_from.weights.copy_to()
    else:
        grouped = classes.choose(training.vocabulary, training.ids, counts, settings.classes, tuning.recipe.spelling)
        weights = initial_weights(counts, settings.hidden, grouped, tuning, random)
    trainer = Trainer(training.ids, training.offsets(settings.context), counts, weights, tuning, random, progress)
    costs: list[float] = []

    def validate(weights: Weights) -> float:
        assert training.valid is not None
        ids, _, scored = training.valid
        offsets = training.offsets(settings.context, of_valid=True)
        if settings.context == "document":  # One long document would be one slow stream.
            offsets = stretches(ids, offsets, _VALIDATED_LENGTH)
        log_probs = natural_log_probs(weights, ids, offsets, scored, exact=False)
        costs.append(-float(log_probs.mean(where=scored, dtype=np.float64)))
        if not math.isfinite(costs[-1]):
            raise Diverged
        progress.say(f"epoch {trainer.epochs:g}: validation perplexity {math.exp(costs[-1]):.2f}")
        return costs[-1]

    if training.valid is not None and not training.schedule and not tuning.recipe.adaptive:
        weights, schedule = schedules.halving(trainer, validate, rate, settings.epochs or schedules.MOST_EPOCHS)
    elif schedule := training.schedule or schedules.constant(settings.epochs or 0):
        for share, factor in schedule:
            trainer.train(share, rate * factor)
            if training.valid is None:
                progress.say(f"epoch {trainer.epochs:g} done")
        weights = trainer.result
        if training.valid is not None:
            validate(weights)
    else:
        weights, schedule = schedules.until_flat(trainer, validate, rate, patience=1 if len(training.ids) > 1e5 else 3)
    return weights, {"schedule": schedule, "valid_perplexity": math.exp(min(costs)) if costs else None}
