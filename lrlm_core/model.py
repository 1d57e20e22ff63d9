"""What a model family declares and provides. The command line, the API and the study all derive from this."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
import xxhash

from lrlm_core._support import storage
from lrlm_core._support.arrays import Floats, Ids, Ints, Mask
from lrlm_core._support.drawing import pick
from lrlm_core._support.files import StrPath
from lrlm_core._support.settings import Settings, option
from lrlm_core._support.storage import Arrays, Header
from lrlm_core.errors import LrlmError
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.tokens import BOS, EOS, WORD_END, Tokens, document_offsets, previous_tokens, sentence_offsets
from lrlm_core.text.vocabulary import Encoded, Vocabulary, VocabularySettings

__all__ = ["Cost", "Model", "Passage", "Scored", "Settings", "State", "Training", "context_option", "is_arpa", "option"]

_MOST_STEPPED = 1 << 20  # Probabilities at a time.

State = Any  # What a model remembers of a sentence so far. Opaque, and never changed in place.


def is_arpa(path: StrPath) -> bool:
    return str(path).lower().endswith((".arpa", ".arpa.gz"))


class Cost(NamedTuple):
    """A rough estimate of a job, for the forecast and for what it asks of a cluster."""

    seconds: float  # On one core.
    megabytes: float


class Passage(NamedTuple):
    """Documents to score."""

    ids: Ids
    offsets: Ints  # Where each document starts, then where the last one ends.
    boundary: Mask | None = None  # Over the vocabulary: the tokens whose total probability is wanted too.
    text: Tokens | None = None  # What the ids were made from.

    @classmethod
    def of(cls, text: Tokens, ids: Ids, boundary: Mask | None = None) -> Passage:
        return cls(ids, document_offsets(ids, text.documents), boundary, text)


class Scored(NamedTuple):
    log_probs: Floats
    boundaries: Floats | None = None  # At each place, the log of the total probability of the boundary tokens.


@dataclass(frozen=True, slots=True)
class Place:
    """A point in a text, as `Model.advance` gives it. Two are equal if the same tokens led to them."""

    digest: bytes = b""
    state: State = field(default=None, compare=False, repr=False)
    token: int = field(default=BOS, compare=False)  # The last one, which `state` has not yet been fed.


def context_option() -> Any:
    """The setting of a family that can look back beyond the sentence."""
    return option("sentence", str, "how far back the model looks", choices=("sentence", "document"))


@dataclass(frozen=True)
class Training:
    """What a family is given to fit a model on."""

    vocabulary: Vocabulary
    ids: Ids
    valid: Encoded | None = None
    schedule: Any = None  # An earlier model's info["schedule"], to follow in place of validation.
    start_from: Model | None = None  # A model of the same shape to go on training.
    show_progress: bool = False
    documents: Ints | None = None  # The number of each training sentence's document.
    valid_documents: Ints | None = None

    def validated_on(self, valid: Tokens) -> Training:
        return replace(self, valid=self.vocabulary.encode(valid), valid_documents=valid.documents)

    def offsets(self, context: str, of_valid: bool = False) -> Ints:
        """Where each sentence or each document starts, by a model's `context`; then where the last one ends."""
        ids, documents = (
            (self.valid.ids, self.valid_documents) if of_valid and self.valid else (self.ids, self.documents)
        )
        if context == "sentence":
            return sentence_offsets(ids)
        return np.array([0, len(ids)]) if documents is None else document_offsets(ids, documents)

    def require_a_way_to_stop(self, epochs: float | None) -> None:
        if self.valid is None and not (epochs or self.schedule):
            raise LrlmError("training stops by validation text; give some with --valid, or set --epochs")


class Model(ABC):
    """A distribution over the next token. All probabilities are base-10 logarithms.

    A subclass is a family. It must name itself in `family` and write the abstract methods; the rest has defaults.
    """

    family: ClassVar[str]
    label: ClassVar[str] = ""  # What reports call it, if not `family`.
    settings: ClassVar[type[Settings]] = Settings  # Its options. A study fills in any `seed` and `threads`.
    libraries: ClassVar[dict[str, str]] = {}  # Each optional library that it needs, and the extra that installs it.
    default_unit: ClassVar[str] = "word"
    looks_back: Literal["sentence", "document"] = "sentence"  # A score depends on nothing before the start of this.
    adapting_rate: ClassVar[float] = 0  # The default for `read_adapting`, if the family has weights to adapt.
    normalised = True  # False where scores are not probabilities, as in stupid backoff.

    def __init__(self, vocabulary: Vocabulary, info: Header) -> None:
        self.vocabulary = vocabulary
        # How the model was made, as JSON. `notes` are for its user. `schedule` is whatever validation text decided,
        # which `fit` gets back as `training.schedule` when the model is fitted again with no such text.
        self.info = info

    @classmethod
    def units(cls, given: dict[str, Any], has_word_list: bool) -> VocabularySettings:
        """A word list, or a rule for unknown words, asks for words whatever the family's default."""
        about_words = has_word_list or given.get("unk_first") or given.get("unk_below", 1) != 1
        return VocabularySettings.from_mapping({"unit": "word" if about_words else cls.default_unit} | given)

    @classmethod
    def tokenise(
        cls,
        text: Tokens,
        units: VocabularySettings,
        preparation: Preparation | None,
        fixed: Iterable[str] | None,
        settings: Any,
    ) -> Training:
        """Fit the family's vocabulary on a training text, or take a `fixed` word list, and encode the text."""
        return Training(*Vocabulary.fit(text, units, preparation, fixed), documents=text.documents)

    @classmethod
    def cost(cls, settings: Any, tokens: float, types: float) -> Cost:
        """Of training on a text of about this many tokens, and this many distinct ones."""
        return Cost(tokens * 1e-4, 1000 + tokens * 500e-6)

    @classmethod
    def uses_gpu(cls, settings: Any) -> bool:
        """Whether training takes a GPU if there is one."""
        return False

    @classmethod
    def on_threads(cls, settings: Any) -> AbstractContextManager[None]:
        """Within this, scoring keeps to the threads that training was given."""
        return nullcontext()

    @property
    def chosen_settings(self) -> dict[str, Any]:
        """The values that training gave to the settings that were left to it."""
        return {}

    @property
    def epochs_kept(self) -> float | None:
        """How many passes over the text made these weights, if the family trains in passes."""
        return None

    @classmethod
    @abstractmethod
    def fit(cls, training: Training, settings: Any) -> Self:
        """Train a model, given an instance of the family's `settings` class."""

    @abstractmethod
    def log_probs(self, ids: Ids) -> Floats:
        """One float32 for each token of whole sentences, each of which ends in EOS.

        A model that looks back over the document is given one document at a time.
        """

    def units_of(self, passage: Passage) -> Ints:
        """The offsets of the stretches that the model scores apart from one another."""
        return sentence_offsets(passage.ids) if self.looks_back == "sentence" else passage.offsets

    def read(self, passage: Passage) -> Scored:
        """Score any number of documents. A family may override this to be faster."""
        if self.looks_back == "sentence":
            log_probs = self.log_probs(passage.ids)
        else:
            log_probs = np.concatenate([self.log_probs(ids) for ids in np.split(passage.ids, passage.offsets[1:-1])])
        return Scored(log_probs, None if passage.boundary is None else self.boundaries(passage))

    def read_adapting(self, passage: Passage, rate: float) -> Scored:
        """Like `read`, while the weights learn from what has been scored of each document (Krause et al. 2018)."""
        return self.read(passage)

    def boundaries(self, passage: Passage) -> Floats:
        """`Scored.boundaries`, by stepping through many sentences or documents at once."""
        offsets, totals = self.units_of(passage), np.empty(len(passage.ids), np.float32)
        inputs, lengths = previous_tokens(passage.ids, offsets), np.diff(offsets)
        longest_first = np.argsort(-lengths, kind="stable")
        for batch in np.array_split(longest_first, -(-len(lengths) * len(self.vocabulary) // _MOST_STEPPED)):
            states: list[State] = [None] * len(batch)
            for position in range(lengths[batch].max(initial=0)):
                places = offsets[batch[lengths[batch] > position]] + position
                states, log_probs = self.step(states[: len(places)], inputs[places].tolist())
                totals[places] = self.vocabulary.log_ending(log_probs)
        return totals

    @property
    def signature(self) -> str:
        """Perplexities can be ranked only where this is equal."""
        return self.vocabulary.signature + ("" if self.looks_back == "sentence" else f"|context:{self.looks_back}")

    @abstractmethod
    def step(self, states: Sequence[State], tokens: Sequence[int]) -> tuple[list[State], Floats]:
        """Feed one token to each state; return the new states and, a row for each, the next token's distribution.

        A sentence starts from the state None and the token BOS. In a model that looks back over the document, only the
        first does, and each later one goes on from the EOS before it.
        """

    def follow(self, state: State, token: int, runs: Sequence[Sequence[int]]) -> tuple[State, Floats]:
        """Score other ways of going on from a state and a token: a row for each run of tokens, padded with zeros.

        A run may end in WORD_END. If there is just one, the state that is returned has been fed all but its last token.
        """
        scores = np.zeros((len(runs), max(map(len, runs))), np.float32)
        states: dict[tuple[int, ...], State] = {(): state}
        fed = [(token, *run) for run in runs]
        for depth in range(scores.shape[1]):
            paths = list(dict.fromkeys(run[: depth + 1] for run in fed if len(run) > depth + 1))
            after, log_probs = self.step([states[path[:-1]] for path in paths], [path[-1] for path in paths])
            states, rows = dict(zip(paths, after, strict=True)), dict(zip(paths, log_probs, strict=True))
            for index, run in enumerate(fed):
                if len(run) > depth + 1:
                    row, wanted = rows[run[: depth + 1]], run[depth + 1]
                    scores[index, depth] = self.vocabulary.log_ending(row) if wanted == WORD_END else row[wanted]
        return after[0], scores

    def begin(self) -> Hashable:
        """Start a text, for `advance`.

        Returns:
            A state. It can be hashed, and is never changed. An n-gram's states are equal where their futures are.

        Example:
            >>> model = lrlm.train("ngram", ["ngiya ekhaya", "uya ekhaya"], order=2)
            >>> model.advance(model.begin(), "</s>")[1] == model.begin()
            True
        """
        return Place()

    def advance(self, state: Any, word: str) -> tuple[float, Hashable]:
        """Score one more word, as a decoder does.

        Args:
            state: From `begin` or `advance`.
            word: The next word, or `</s>` to end the sentence.

        Returns:
            Its base-10 log-probability, as in the `word_log_probs` of `score`, and the state after it.

        Example:
            >>> model = lrlm.train("ngram", ["ngiya ekhaya", "uya ekhaya"], order=2)
            >>> _, state = model.advance(model.begin(), "ngiya")
            >>> model.advance(state, "ekhaya")[0] > model.advance(state, "uya")[0]
            True
        """
        if not (ids := self.vocabulary.ids_of_word(word, self.starts_sentence(state))):
            return 0.0, state
        after, scores = self.follow(state.state, state.token, [ids])
        if ids[-1] == EOS and self.looks_back == "sentence":
            return float(scores.sum()), Place()
        digest = xxhash.xxh3_128_digest(state.digest + np.array(ids, np.int32).tobytes())
        return float(scores.sum()), Place(digest, after, ids[-1])

    def unfed(self, state: Any) -> tuple[State, int]:
        """A state of `advance`, as `step` and `follow` take it."""
        return state.state, state.token

    def starts_sentence(self, state: Any) -> bool:
        return state.token in (BOS, EOS)

    def whole_words(self, state: Any, words: Sequence[str]) -> Floats:
        """The log-probability that each of some prepared words comes next, and ends there.

        A word's pieces do not say that it ends: the next word's first piece does. That cost is moved to the word that
        ends (Pimentel and Meister 2024), so that all words' probabilities sum to one at most.
        """
        first, spells = self.starts_sentence(state), self.vocabulary.subwords is not None
        runs = [self.vocabulary.ids_of_word(word, first) for word in words]
        runs = [(*run, WORD_END) if spells and run != (EOS,) else run for run in runs]
        if first or not spells:
            return self.follow(*self.unfed(state), runs)[1].sum(axis=1, dtype=np.float64)
        totals = self.follow(*self.unfed(state), [*runs, (WORD_END,)])[1].sum(axis=1, dtype=np.float64)
        return totals[:-1] - max(totals[-1], -300)

    def parts(self) -> Iterator[tuple[Model, float]]:
        """The models of one family each that it is made of, with their weights."""
        yield self, 1.0

    def draw(self, states: Sequence[State], tokens: Sequence[int], uniforms: Floats) -> tuple[list[State], list[int]]:
        """Like `step`, but with a token from each distribution, chosen by a uniform random number for each."""
        after, log_probs = self.step(states, tokens)
        return after, pick(log_probs * math.log(10), uniforms)[0].tolist()

    @abstractmethod
    def arrays(self) -> Arrays:
        """The parameters, as `restore` takes them."""

    @classmethod
    @abstractmethod
    def restore(cls, vocabulary: Vocabulary, info: Header, arrays: Arrays) -> Self:
        """Rebuild a model from a file's contents; raise ValueError if they do not fit together."""

    def require_probabilities(self, purpose: str) -> None:
        if not self.normalised:
            raise LrlmError(f"{purpose} needs probabilities, and stupid backoff gives only scores; try `lrlm score`")

    def packed(self) -> tuple[Header, Arrays]:
        vocabulary_header, vocabulary_arrays = self.vocabulary.packed()
        header = {"family": self.family, "info": self.info, "vocabulary": vocabulary_header}
        return header, storage.nested("vocabulary", vocabulary_arrays) | storage.nested("model", self.arrays())

    def save(self, path: StrPath) -> None:
        """Write the model, whole or not at all.

        Args:
            path: A name that ends in .arpa or .arpa.gz gives ARPA, and any other the native format.

        Returns:
            Nothing.

        Example:
            >>> lrlm.train("ngram", ["ngiya ekhaya"]).save("tiny.arpa")
        """
        if is_arpa(path):
            self.save_arpa(path)
        else:
            storage.write(path, "model", *self.packed())

    def save_arpa(self, path: StrPath) -> None:
        raise LrlmError(f"only n-gram models can be written as ARPA, and this is {self.family}; choose another name")
