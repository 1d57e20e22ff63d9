"""The study's config, typed. The defaults are the `thesis` preset; docs/config.md describes every key."""

import re
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from lrlm_core._support import limits
from lrlm_core.ngram.smoothing import METHODS, find_method
from lrlm_core.rnn.recipes import RECIPES
from lrlm_core.text.artificial import Kind
from lrlm_core.text.reading import find_encoding
from lrlm_core.text.subwords import parse_unit

Item = TypeVar("Item")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _not_bool(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("a number is needed, not true or false")
    return value


def _with_probabilities(name: str) -> str:
    if not find_method(name).normalised:
        raise ValueError(f"{name} has no perplexity")
    return name


def _subword_unit(unit: str) -> str:
    if parse_unit(unit)[0] == "word":
        raise ValueError("choose char, bpe:N or unigram:N")
    return unit


def _recipe(name: str) -> str:
    if name not in RECIPES:
        raise ValueError(f"choose from {', '.join(RECIPES)}")
    return name


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError("it names a folder, so use only letters, digits, hyphens and underscores")
    return name


def _encoding(name: str) -> str:
    find_encoding(name)
    return name


Some = Annotated[
    list[Item], BeforeValidator(_listed), Field(min_length=1), AfterValidator(lambda items: list(dict.fromkeys(items)))
]
Grid = Annotated[Some[Item], AfterValidator(sorted)]
Count = Annotated[int, BeforeValidator(_not_bool), Field(ge=1)]
Order = Annotated[Count, Field(le=limits.ORDER)]
Hidden = Annotated[Count, Field(le=limits.HIDDEN_UNITS)]
Threads = Annotated[Count, Field(le=64)]
Fraction = Annotated[float, Field(gt=0, le=1)]
Smoothing = Annotated[str, AfterValidator(_with_probabilities)]
Unit = Annotated[str, AfterValidator(_subword_unit)]
Recipe = Annotated[str, AfterValidator(_recipe)]
SplitBy = Literal["sentence", "document"]
NeuralFamily = Literal["ffnn", "lstm", "transformer"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class Generated(Section):
    language: Kind
    words: Annotated[Count, Field(ge=100, le=100_000_000)] = 50_000
    seed: Annotated[int, Field(ge=0)] = 1


class Source(Section):
    path: Annotated[str, Field(min_length=1)] | None = None
    url: Annotated[str, Field(pattern=r"^(https?|ftp)://")] | None = None
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$"), AfterValidator(str.lower)] | None = None
    bytes: Count | None = None
    member: str | None = None
    generate: Generated | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if [self.path, self.url, self.generate].count(None) != 2:
            raise ValueError("give exactly one of path, url and generate")
        if bool(self.url) != bool(self.sha256):
            raise ValueError("url and sha256 go together")
        return self


Sources = Annotated[list[Source], BeforeValidator(_listed)]


class Corpus(Section):
    name: Annotated[str, AfterValidator(lambda name: " ".join(name.split())), Field(min_length=1, max_length=100)]
    sources: Annotated[Sources, Field(min_length=1)]
    test: Sources = []
    encoding: Annotated[str, AfterValidator(_encoding)] = "utf-8"
    split_sentences: bool | None = None
    split_by: SplitBy | None = None
    delete: Annotated[list[Annotated[str, Field(min_length=1)]], BeforeValidator(_listed)] = []
    licence: str = ""
    credit: str = ""

    @model_validator(mode="before")
    @classmethod
    def _gather_sources(cls, value: Any) -> Any:
        """A corpus may give its one source's keys, or a list of paths, in place of `sources`."""
        if not isinstance(value, dict) or "sources" in value:
            return value
        own = {key: item for key, item in value.items() if key not in Source.model_fields}
        source = {key: item for key, item in value.items() if key in Source.model_fields}
        return own | {"sources": source["path"] if list(source) == ["path"] else source}


class Prepare(Section):
    case: Literal["lower", "keep"] = "lower"
    repeats: Literal["drop", "keep"] = "drop"
    max_words: Count | None = None


class SplitSection(Section):
    folds: Annotated[Count, Field(ge=3, le=100)] = 10
    rounds: Count | None = None
    evaluation_share: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    by: SplitBy = "sentence"

    @model_validator(mode="after")
    def _rounds_fit(self) -> Self:
        if self.rounds and self.rounds > self.folds:
            raise ValueError(f"{self.folds} folds allow at most {self.folds} rounds, not {self.rounds}")
        return self


class UnknownWords(Section):
    unk_below: Count = 1
    unk_first: bool = False


class Stage(Section):
    """A stage is on or off by `enabled`, or by `true` or `false` in place of its settings."""

    enabled: bool = True


class Ngram(Stage):
    orders: Grid[Order] = [1, 2, 3, 4, 5, 6]
    smoothing: Smoothing = "modified-kneser-ney"


class Rnn(Stage):
    hidden: Grid[Hidden] = [5, 10, 15, 20, 25, 30, 50, 75, 100, 150, 200, 300]
    classes: Annotated[Count, Field(le=10_000)] = 100
    recipe: Recipe = "tuned"
    epochs: Annotated[float, Field(ge=0.001, le=10_000)] | None = None
    threads: Threads = 1

    @model_validator(mode="after")
    def _threads_fit(self) -> Self:
        if self.threads > 1 and not RECIPES[self.recipe].adaptive:
            raise ValueError(f"the recipe {self.recipe} runs on one thread")
        return self


class Depth(Stage):
    steps: Grid[Annotated[Count, Field(le=256)]] = [2, 5, 8, 16]
    hidden: Hidden = 100
    rounds: Count = 3


class Recipes(Stage):
    steps: Some[Recipe] = list(RECIPES)
    hidden: Hidden = 100
    rounds: Count = 3


class SmoothingStage(Stage):
    methods: Some[Smoothing] = [
        "absolute-0.75" if name == "absolute" else name
        for name, method in METHODS.items()
        if method.normalised and name != "maximum-likelihood"
    ]
    order: Order = 5
    fractions: Grid[Fraction] = [0.25, 0.5, 1.0]
    rounds: Count = 3


class Punctuation(Stage):
    corpora: Some[str] | None = None


class Interpolation(Stage):
    step: Annotated[float, Field(ge=0.01, le=0.5)] = 0.1


class DataSize(Stage):
    fractions: Grid[Fraction] = [0.25, 0.5, 0.75, 1.0]
    order: Order = 5
    hidden: Hidden = 100


class Subwords(Stage):
    units: Some[Unit] = ["bpe:1000"]
    orders: Grid[Order] = [4, 6, 8]
    hidden: Hidden = 300
    rounds: Count = 3


class Neural(Stage):
    enabled: bool = False
    families: Some[NeuralFamily] = ["ffnn", "lstm", "transformer"]
    epochs: Annotated[Count, Field(le=10_000)] | None = None
    threads: Threads = 1


class LearningCurves(Stage):
    enabled: bool = False
    fractions: Grid[Fraction] = [0.125, 0.25, 0.5, 1.0]


class Transfer(Stage):
    enabled: bool = False
    sources: list[str] = []
    target: Corpus | None = None
    families: Some[Literal["rnn", NeuralFamily]] = ["rnn"]
    fractions: Grid[Fraction] = [0.03, 0.1, 0.3]
    rates: Grid[Fraction] = [0.05, 0.25, 1.0]  # On little text, the full rate erases most of the pretraining.


class Keyboard(Stage):
    enabled: bool = False
    words: Count = 500
    suggestions: Annotated[Count, Field(le=20)] = 3


class Final(Stage):
    seeds: Annotated[Count, Field(le=100)] = 3
    resamples: Annotated[Count, Field(ge=100, le=100_000)] = 1000


class Config(Section):
    name: Annotated[str, AfterValidator(_folder_name), Field(max_length=100)]
    preset: Literal["thesis", "quick"] = "thesis"
    seed: Annotated[int, Field(ge=0)] = 1
    mirror: str | None = None
    corpora: Annotated[list[Corpus], Field(min_length=1)]
    prepare: Prepare = Prepare()
    split: SplitSection = SplitSection()
    unknown_words: UnknownWords = UnknownWords()
    ngram: Ngram = Ngram()
    rnn: Rnn = Rnn()
    depth: Depth = Depth()
    recipes: Recipes = Recipes()
    smoothing: SmoothingStage = SmoothingStage()
    punctuation: Punctuation = Punctuation()
    interpolation: Interpolation = Interpolation()
    data_size: DataSize = DataSize()
    subwords: Subwords = Subwords()
    neural: Neural = Neural()
    learning_curves: LearningCurves = LearningCurves()
    transfer: Transfer = Transfer()
    final: Final = Final()
    keyboard: Keyboard = Keyboard()
    report: Stage = Stage()

    @property
    def all_corpora(self) -> list[Corpus]:
        return [*self.corpora, *([self.transfer.target] if self.transfer.enabled and self.transfer.target else [])]

    @model_validator(mode="after")
    def _references_hold(self) -> Self:
        names = [corpus.name for corpus in self.corpora]
        folded = [corpus.name.casefold() for corpus in self.all_corpora]
        for name in folded:
            if folded.count(name) > 1:
                raise ValueError(f"two corpora are called {name!r}")
        for key, listed in (
            ("punctuation.corpora", self.punctuation.corpora),
            ("transfer.sources", self.transfer.sources),
        ):
            for name in set(listed or ()).difference(names):
                raise ValueError(f"{key} lists {name!r}, which is not one of the corpora")
        if self.transfer.enabled and not (self.transfer.sources and self.transfer.target):
            raise ValueError("transfer needs sources and a target")
        for stage, needed in _NEEDS.items():
            if getattr(self, stage).enabled and not getattr(self, needed).enabled:
                raise ValueError(f"{stage} needs {needed}; turn both on or both off")
        return self


_NEEDS = {"neural": "subwords", "learning_curves": "subwords", "transfer": "subwords", "keyboard": "final"}
STAGES = [name for name, field in Config.model_fields.items() if isinstance(field.default, Stage)]
