"""A call's models and texts, however they are given."""

from collections.abc import Sequence
from typing import Any

from lrlm_core._support.files import StrPath
from lrlm_core.evaluation.mismatch import require_like_training
from lrlm_core.families import load
from lrlm_core.model import Model
from lrlm_core.text.reader import Reader
from lrlm_core.text.reading import Document, Source
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import Vocabulary


def model_of(model: Model | StrPath) -> Model:
    return model if isinstance(model, Model) else load(model)


def checked(vocabulary: Vocabulary, tokens: Tokens, as_is: bool) -> Tokens:
    if not as_is:
        require_like_training(vocabulary, tokens)
    return tokens


def reader_of(options: dict[str, Any]) -> Reader:
    """From the options of a call that has no others."""
    reader = Reader.taken_from(options)
    Reader.from_mapping(options)
    return reader


def sentences_of(vocabulary: Vocabulary, text: Source, reader: Reader, as_is: bool) -> Tokens:
    return checked(vocabulary, reader.sentences(reader.documents(text), vocabulary.preparation), as_is)


def lines(vocabulary: Vocabulary, documents: Sequence[Document], reader: Reader, as_is: bool) -> Tokens:
    return checked(vocabulary, reader.lines(documents, vocabulary.preparation), as_is)
