"""Raw documents to tokenised sentences (thesis 3.6)."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from lrlm_core._support import limits
from lrlm_core.errors import LrlmError
from lrlm_core.text import characters, languages, sentences, spelling, words
from lrlm_core.text.evidence import Evidence
from lrlm_core.text.findings import Finding, Findings
from lrlm_core.text.preparation import Preparation, Spelling
from lrlm_core.text.reading import Document, lines_of
from lrlm_core.text.rules import rules_for
from lrlm_core.text.tokens import Tokens

_LICENCE_LINE = re.compile(r"\s*(Licen[cs]e:|URL:|Attribute work to|_{5,}\s*$|$)")
_FILE_TAG = re.compile(r"<fn>.*?(?:</fn>|$)")
_LEAST_MEMORY_PER_CHARACTER = 10


@dataclass
class Prepared:
    tokens: Tokens
    preparation: Preparation  # With the spelling that was used.
    raw: list[str]  # The lines as they were written.
    findings: Findings


def tokenise(documents: Sequence[Document], preparation: Preparation) -> Tokens:
    """Prepare each line as one sentence, keeping those that come out empty."""
    rules, texts = rules_for(preparation), []
    for document in documents:
        _check_markers(document)
        text = "\n".join(lines_of(document.text))
        texts.append(text if text.endswith("\n") or not text else f"{text}\n")
    text, present, _ = rules.normalise("".join(texts))
    tokens, _ = rules.tokenise(documents[0]._replace(text=rules.mark_letters(text, present)))
    if len(texts) > 1:
        tokens.documents = np.repeat(np.arange(len(texts)), [text.count("\n") for text in texts])
    return tokens


def typed_sentences(document: Document, preparation: Preparation) -> Document:
    """Text that is being typed, with a line for each sentence."""
    if not preparation.split_sentences:
        return document
    split = rules_for(preparation).splitter(Counter(document.text))
    lines = document.text.removesuffix("\n").split("\n")
    return document._replace(text="".join(f"{sentence}\n" for line in lines for sentence in split(line)))


def _check_markers(document: Document) -> None:
    if "s>" in document.text:
        Tokens.split([document])  # Reports a stray marker while its line number is still known.


def _body(
    document: Document, left_out: dict[str, Finding], unwrap: Callable[[list[str]], list[str]] | None, alone: bool
) -> Iterator[tuple[str, bool]]:
    """A document's lines less NCHLT's header and tags, each with whether it starts a document.

    A tag starts one. So does a blank line, if the file is `alone` and its lines are sentences, with none to `unwrap`.
    """
    _check_markers(document)
    lines = lines_of(document.text)
    in_header = any(line.startswith("Attribute work to") for line in lines[:10])
    starts = True
    for line in unwrap(lines) if unwrap and not in_header else lines:
        in_header = in_header and bool(_LICENCE_LINE.match(line))
        if in_header and line.strip():
            left_out.setdefault("licence lines", Finding()).add(line)
            continue
        if alone and not unwrap and not line.strip():
            starts = True
        for index, piece in enumerate(_FILE_TAG.split(line) if "<fn>" in line else (line,)):
            if index:
                left_out.setdefault("<fn> tags", Finding()).add(line)
                starts = True
            if piece and not piece.isspace():
                yield piece, starts
                starts = False


@cache
def _general_spelling() -> Spelling:
    return Spelling(**languages.rules_of(None))


def _unwrapper(documents: Sequence[Document], preparation: Preparation) -> Callable[[list[str]], list[str]]:
    """Lines are rejoined before the corpus' spelling is learned from them, so by the general rules."""
    rules = rules_for(preparation if preparation.first_rules else Preparation(spelling=_general_spelling()))
    split = rules.splitter(Counter("".join(document.text[:20_000] for document in documents[:20])))
    return lambda lines: sentences.unwrap(lines, split, rules.finished)


def looks_like_paragraphs(documents: Sequence[Document]) -> bool:
    text, present, _ = characters.normalise("\n".join(line for each in documents for line in lines_of(each.text)))
    general = replace(_general_spelling(), capitals=spelling.has_capitals(present))
    return sentences.looks_like_paragraphs(text.split("\n"), sentences.splitter(general, "".join(present)))


def prepare(documents: Sequence[Document], preparation: Preparation) -> Prepared:
    """If `preparation` has no spelling yet, these documents decide it."""
    name = documents[0].name + (f" and {len(documents) - 1} more" if documents[-1].name != documents[0].name else "")
    limits.require_memory(sum(len(each.text) for each in documents) * _LEAST_MEMORY_PER_CHARACTER, f"preparing {name}")
    left_out: dict[str, Finding] = {}
    unwrap = _unwrapper(documents, preparation) if preparation.split_sentences else None
    body = [line for document in documents for line in _body(document, left_out, unwrap, len(documents) == 1)]
    raw, numbers = [line for line, _ in body], np.cumsum([starts for _, starts in body], dtype=int) - 1
    del body
    text, present, removed = (rules_for(preparation).normalise if preparation.first_rules else characters.normalise)(
        "\n".join([*raw, ""])
    )
    if not (preparation.spelling or preparation.first_rules):
        preparation = replace(preparation, spelling=spelling.learn(Evidence(text, present), preparation))
    rules = rules_for(preparation)
    text = rules.mark_letters(text, present)
    lines = raw
    if preparation.split_sentences:
        paragraphs = list(map(rules.splitter(present), text.split("\n")[:-1]))
        lines, numbers = [line for own in paragraphs for line in own], np.repeat(numbers, list(map(len, paragraphs)))
        text = "\n".join([*lines, ""])
    elif preparation.split_sentences is None and sentences.looks_like_paragraphs(
        text.split("\n"), rules.splitter(present)
    ):
        raise LrlmError(
            f"{name}: the lines look like paragraphs, not sentences. Choose with --split-sentences or "
            "--no-split-sentences, or with `split_sentences: true` or `false` in a study's config"
        )
    tokens, detached = rules.tokenise(Document(name, text))
    tokens.documents = numbers
    is_word = np.fromiter(map(words.is_word, tokens.words), bool)
    filled = np.add.reduceat(is_word[tokens.ids], tokens.offsets[:-1]) > 1  # EOS counts as one.
    if not filled.any():
        raise LrlmError(f"{name} is empty: it holds no words")
    for index in np.flatnonzero(~filled):
        left_out.setdefault("lines with no word", Finding()).add(lines[index])
    tokens = tokens if filled.all() else tokens.select(filled)
    return Prepared(tokens, preparation, raw, Findings(tokens, preparation, left_out, detached, removed))
