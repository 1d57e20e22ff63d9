"""Writing ARPA files."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from lrlm_core._support import files, parallel
from lrlm_core._support.files import StrPath
from lrlm_core._support.storage import Header
from lrlm_core.ngram._arpa import Formatter
from lrlm_core.ngram.trie import Trie
from lrlm_core.text.vocabulary import Vocabulary

COMMENT = b"# lrlm "  # Starts the lines, before \data\, that hold what ARPA itself cannot.
_COMMENT_BYTES = 1000  # On one line. Some readers have a fixed buffer.
_SPAN = 1 << 14
_BYTES_PER_LINE = 96


def write(path: StrPath, trie: Trie, vocabulary: Vocabulary, normalised: bool) -> None:
    pieces = _pieces(trie, vocabulary, normalised)
    with files.replacing(path) as stream:
        if str(path).lower().endswith(".gz"):
            import gzip

            with gzip.GzipFile("", "wb", compresslevel=1, fileobj=stream, mtime=0) as compressed:
                for piece in pieces:
                    compressed.write(piece)
        else:
            stream.writelines(pieces)


def _extras(vocabulary: Vocabulary, normalised: bool) -> Header | None:
    header, _ = replace(vocabulary, known=None).packed()
    if vocabulary.subwords:
        header["sentencepiece"] = vocabulary.subwords.proto.hex()
    plain = normalised and not (vocabulary.subwords or vocabulary.preparation or vocabulary.scores_unknown)
    plain = plain and not vocabulary.unk_is_word
    return None if plain else header | {"normalised": normalised}


def _pieces(trie: Trie, vocabulary: Vocabulary, normalised: bool) -> Iterator[bytes | memoryview]:
    if extras := _extras(vocabulary, normalised):
        text = json.dumps(extras, separators=(",", ":")).replace(" ", "\\u0020").encode()  # No line ends in a space.
        yield from (COMMENT + text[first:stop] + b"\n" for first, stop in parallel.spans(len(text), _COMMENT_BYTES))
    lexicon = vocabulary.arpa_lexicon
    sizes = "".join(f"ngram {order}={len(level)}\n" for order, level in enumerate(trie, 1))
    yield f"\\data\\\n{sizes}".encode()
    for order, level in enumerate(trie, 1):
        yield f"\n\\{order}-grams:\n".encode()
        format_span = partial(_format, Formatter(trie[:order], lexicon))
        for parts in parallel.in_order(format_span, parallel.spans(len(level), _SPAN)):
            yield from parts
    yield b"\n\\end\\\n"


def _format(formatter: Formatter, span: tuple[int, int]) -> list[memoryview]:
    first, stop = span
    parts = []
    while first < stop:
        buffer = np.empty((stop - first) * _BYTES_PER_LINE + formatter.least_buffer, np.uint8)
        first, size = formatter.lines(first, stop, buffer)
        parts.append(buffer[:size].data)
    return parts
