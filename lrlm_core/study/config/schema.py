"""The config's keys that belong to no stage. The defaults are the `thesis` preset; docs/config.md describes them."""

import re
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from lrlm_core import families
from lrlm_core._support.imports import resolve
from lrlm_core.study.config.values import Count, Name, Section, Some, listed
from lrlm_core.study.stages import STAGES
from lrlm_core.text.artificial import Kind
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.reading import find_encoding
lazy from lrlm_core.study.stages.base import Stage

SplitBy = Literal["sentence", "document", "auto"]


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError("it names a folder, so use only letters, digits, hyphens and underscores")
    return name


def _encoding(name: str) -> str:
    find_encoding(name)
    return name


def _language(code: str) -> str:
    Preparation(language=code)
    return code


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


Sources = Annotated[list[Source], BeforeValidator(listed)]


class Recordings(Section):
    """A recogniser's output, as `lrlm decode` takes it."""

    emissions: str
    labels: str
    references: Some[str]
    tune: str | None = None


class Corpus(Section):
    name: Name
    sources: Annotated[Sources, Field(min_length=1)]
    valid: Sources = []
    test: Sources = []
    prepare: bool = True
    encoding: Annotated[str, AfterValidator(_encoding)] = "utf-8"
    column: str | None = None
    language: Annotated[str, AfterValidator(_language)] | None = None
    letters: str | None = None
    alphabet: str | None = None
    split_sentences: bool | None = None
    split_by: SplitBy | None = None
    delete: Annotated[list[Annotated[str, Field(min_length=1)]], BeforeValidator(listed)] = []
    speech: Recordings | None = None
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

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.valid and not self.test:
            raise ValueError("a fixed split needs test as well as valid")
        if (self.split_sentences or self.letters is not None) and not self.prepare:
            raise ValueError("split_sentences and letters are part of preparing, and prepare is false")
        return self


class Prepare(Section):
    case: Literal["lower", "keep"] = "lower"
    repeats: Literal["drop", "keep"] = "drop"
    max_words: Count | None = None


class SplitSection(Section):
    folds: Annotated[Count, Field(ge=3, le=100)] = 10
    rounds: Count | None = None
    evaluation_share: Annotated[float, Field(gt=0, le=0.5)] = 0.1
    by: SplitBy = "sentence"
    holdout: bool = False

    @model_validator(mode="after")
    def _rounds_fit(self) -> Self:
        if self.rounds and self.rounds > self.folds:
            raise ValueError(f"{self.folds} folds allow at most {self.folds} rounds, not {self.rounds}")
        return self


class UnknownWords(Section):
    unk_below: Count = 1
    unk_first: bool = False


class Config(Section):
    """`parsing` adds a key for each stage that has settings."""

    name: Annotated[str, AfterValidator(_folder_name), Field(max_length=100)]
    preset: str = "thesis"
    seed: Annotated[int, Field(ge=0)] = 1
    mirror: str | None = None
    gpus: bool | None = None
    corpora: Annotated[list[Corpus], Field(min_length=1)]
    prepare: Prepare = Field(default_factory=Prepare)
    split: SplitSection = Field(default_factory=SplitSection)
    unknown_words: UnknownWords = Field(default_factory=UnknownWords)

    @cached_property
    def stages(self) -> dict[str, Stage]:
        """Every stage, on or off, in the order of the report."""
        kinds = {name: resolve(address) for name, address in STAGES.items()}
        return {name: getattr(self, name) if kind.has_key else kind() for name, kind in kinds.items()}

    def of[OneStage: Stage](self, kind: type[OneStage]) -> OneStage:
        """Another stage's settings."""
        return next(stage for stage in self.stages.values() if isinstance(stage, kind))

    @property
    def all_corpora(self) -> list[Corpus]:
        further = (corpus for stage in self.stages.values() if stage.enabled for corpus in stage.further_corpora())
        return [*self.corpora, *further]

    def settings_for(self, family: str, **given: Any) -> dict[str, Any]:
        """A family's options, with the study's seed and one thread if it has such settings and they are not given."""
        known = families.declared(family).settings.names()
        return {name: value for name, value in {"seed": self.seed, "threads": 1}.items() if name in known} | given

    def require_corpora(self, key: str, names: list[str] | None) -> None:
        for name in sorted(set(names or ()).difference(corpus.name for corpus in self.corpora)):
            raise ValueError(f"{key} lists {name!r}, which is not one of the corpora")

    @model_validator(mode="after")
    def _references_hold(self) -> Self:
        folded = [corpus.name.casefold() for corpus in self.all_corpora]
        for name in folded:
            if folded.count(name) > 1:
                raise ValueError(f"two corpora are called {name!r}")
        for name, stage in self.stages.items():
            if stage.enabled:
                for needed in stage.requires:
                    if not self.stages[needed].enabled:
                        raise ValueError(f"{name} needs {needed}; turn both on or both off")
                stage.check(self)
        return self
