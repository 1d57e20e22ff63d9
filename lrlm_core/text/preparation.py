"""How raw text is to be prepared. A model keeps this, to prepare whatever it is later given in the same way."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from lrlm_core._support.settings import Settings, option
from lrlm_core.errors import LrlmError

ANY = "*"  # In place of a list of letters.


@dataclass(frozen=True)
class Spelling:
    """What a corpus, and its language, showed of how it is written. It is data, so that a model can store it."""

    # Apostrophes at the edge of a word, which may be letters or quotation marks:
    apostrophe: str = "'"  # The one spelling of the letter.
    distinct: str = ""  # Modifier letters that the corpus tells apart from it.
    marked_words: tuple[str, ...] = ()  # Such as 'yan and ja'.
    before: str = ""  # In any other word it is a letter before these letters, unless it pairs with a quotation mark.
    after: str = ""
    shapes: str = ""  # How the corpus types the letter.
    # Other marks that are letters:
    inside: str = ""
    at_start: str = ""
    at_end: str = ""
    tags: bool = True  # Whether any word in [ ] or < > is one token, or only the usual tags of transcripts.
    unspaced: tuple[str, ...] = ()  # The scripts whose words the corpus does not separate.
    capitals: bool = True  # Whether its sentences start with capitals, in a script that has them.
    # From the language:
    abbreviations: tuple[str, ...] = ()
    stops: str = ""  # Further marks that end a sentence.
    lower_case: tuple[str, ...] = ()  # Pairs of a capital and its small letter, where Unicode's default is wrong.

    def merged(self, other: Spelling) -> Spelling:
        """For a mixture of two corpora's models: a mark is a letter if it is one in either."""
        if self.apostrophe != other.apostrophe and self.shapes and other.shapes:
            raise LrlmError(
                f"the models spell the apostrophe differently, as {self.apostrophe} and {other.apostrophe}, so they "
                "cannot be mixed; prepare their texts together"
            )
        joined: dict[str, Any] = {}
        for entry in fields(self):
            own, its = getattr(self, entry.name), getattr(other, entry.name)
            both = own or its if isinstance(own, bool) else tuple(sorted({*own, *its}))
            joined[entry.name] = "".join(both) if isinstance(own, str) else both  # type: ignore[arg-type]
        return replace(Spelling(**joined), apostrophe=(self if self.shapes else other).apostrophe)


@dataclass(frozen=True)
class Preparation(Settings):
    punctuation: str = option("strip", str, "drop punctuation, or keep it as tokens", choices=("strip", "keep"))
    case: str = option("lower", str, "lower-case the text, or keep its case", choices=("lower", "keep"))
    split_sentences: bool | None = option(None, bool, "split paragraphs into sentences, or take each line as one")
    language: str | None = option(None, str, "a code such as tr or zul, for its rules of case and its abbreviations")
    letters: str | None = option(None, str, "the marks that are letters, such as '!| (default: as the text shows)")
    spelling: Spelling | None = None  # Until a corpus has been seen.
    first_rules: bool = False  # Whether lrlm 0.1 made it.

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.language is not None and not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*", self.language):
            raise LrlmError(f"language is {self.language!r}; give its ISO 639 code, such as tr or zul")

    @classmethod
    def restore(cls, stored: Mapping[str, Any]) -> Preparation:
        if "spelling" not in stored:
            return cls(**stored, first_rules=True)
        items = (stored["spelling"] or {}).items()
        spelling = Spelling(**{name: tuple(value) if isinstance(value, list) else value for name, value in items})  # type: ignore[arg-type]
        return cls(**{**stored, "spelling": spelling if items else None})

    @staticmethod
    def shared_by(preparations: Sequence[Preparation]) -> Preparation:
        """For a mixture."""
        if len({(each.punctuation, each.case, each.split_sentences) for each in preparations}) > 1:
            raise LrlmError("the models prepare their text in different ways, so they cannot be mixed")
        shared, *others = [each for each in preparations if each.spelling] or preparations
        for other in others:
            if shared.spelling and other.spelling:
                shared = replace(shared, spelling=shared.spelling.merged(other.spelling))
        return shared
