"""Raw documents to tokenised sentences (thesis 3.6)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lrlm_core.errors import LrlmError
from lrlm_core.text import sentences, words
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.reading import Document, lines_of
from lrlm_core.text.tokens import Tokens

_LICENCE_LINE = re.compile(r"\s*(Licen[cs]e:|URL:|Attribute work to|_{5,}\s*$|$)")
_FILE_TAG = re.compile(r"<fn>.*?(?:</fn>|$)")
_EXAMPLES, _EXAMPLE_LENGTH = 3, 120


@dataclass
class Finding:
    """Lines that were left out, or that look damaged, for one reason."""

    count: int = 0
    examples: list[str] = field(default_factory=list)

    def add(self, line: str) -> None:
        self.count += 1
        if len(self.examples) < _EXAMPLES:
            self.examples.append(line.strip()[:_EXAMPLE_LENGTH])


@dataclass
class Prepared:
    tokens: Tokens
    raw: list[str]  # Each sentence as it was written.
    dropped: dict[str, Finding]

    def summary(self) -> str:
        counts = f"{len(self.tokens):,} sentences, {int(self.tokens.lengths.sum()):,} tokens"
        return "; ".join([counts, *(f"left out {found.count:,} {why}" for why, found in self.dropped.items())])


def tokenise(documents: Sequence[Document], preparation: Preparation) -> Tokens:
    """Prepare each line as one sentence, keeping those that come out empty."""
    chunks = Tokens.split([each._replace(text=words.normalise("\n".join(lines_of(each.text)))) for each in documents])
    return chunks.rewrite(
        partial(words.tokenise, lower=preparation.case == "lower", punctuation=preparation.punctuation == "keep")
    )


def _body(document: Document, dropped: dict[str, Finding], paragraphs: bool, alone: bool) -> list[tuple[str, bool]]:
    """A document's lines less NCHLT's header and tags, each with whether it starts a document.

    A tag starts one. So does a blank line, if the file is `alone` and its lines are sentences.
    """
    if "s>" in document.text:
        Tokens.split([document])  # Reports a stray marker while its line number is still known.
    lines = lines_of(document.text)
    in_header = any(line.startswith("Attribute work to") for line in lines[:10])
    body, starts = [], True
    for line in sentences.unwrap(lines) if paragraphs and not in_header else lines:
        in_header = in_header and bool(_LICENCE_LINE.match(line))
        if in_header and line.strip():
            dropped.setdefault("licence lines", Finding()).add(line)
            continue
        if alone and not paragraphs and not line.strip():
            starts = True
        for index, piece in enumerate(_FILE_TAG.split(line) if "<fn>" in line else (line,)):
            if index:
                dropped.setdefault("<fn> tags", Finding()).add(line)
                starts = True
            if piece and not piece.isspace():
                body.append((piece, starts))
                starts = False
    return body


def prepare(documents: Sequence[Document], preparation: Preparation) -> Prepared:
    dropped: dict[str, Finding] = {}
    paragraphs, alone = bool(preparation.split_sentences), len(documents) == 1
    body = [line for document in documents for line in _body(document, dropped, paragraphs, alone)]
    name = documents[0].name + (f" and {len(documents) - 1} more" if len(documents) > 1 else "")
    if preparation.split_sentences:
        body = [
            (sentence, starts and not index)
            for line, starts in body
            for index, sentence in enumerate(sentences.split_sentences(line))
        ]
    elif preparation.split_sentences is None and sentences.looks_like_paragraphs([line for line, _ in body]):
        raise LrlmError(
            f"{name}: the lines look like paragraphs, not sentences. Choose with --split-sentences or "
            "--no-split-sentences, or with `split_sentences: true` or `false` in a study's config"
        )
    tokens = tokenise([Document(name, "".join(f"{line}\n" for line, _ in body))], preparation)
    is_word = np.fromiter(map(words.is_word, tokens.words), bool)
    filled = np.add.reduceat(is_word[tokens.ids], tokens.offsets[:-1]) > 1  # EOS counts as one.
    if not filled.any():
        raise LrlmError(f"{name} is empty: it holds no words")
    for index in np.flatnonzero(~filled):
        dropped.setdefault("lines with no word", Finding()).add(body[index][0])
    raw = [line for (line, _), kept in zip(body, filled, strict=True) if kept]
    tokens.documents = np.cumsum([starts for _, starts in body]) - 1
    return Prepared(tokens.select(filled), raw, dropped)
