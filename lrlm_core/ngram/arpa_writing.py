"""Writing ARPA files."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
lazy import gzip

from lrlm_core._support import files, parallel
from lrlm_core._support.files import StrPath
from lrlm_core._support.storage import Header
from lrlm_core.ngram._formatting import Formatter
from lrlm_core.ngram.trie import Trie
from lrlm_core.text.vocabulary import Vocabulary

COMMENT = b"# lrlm "  # Starts the lines, before \data\, that hold what ARPA itself cannot.
_COMMENT_BYTES = 1000  # On one line. Some readers have a fixed buffer.
_SPAN = 1 << 13  # Lines, few enough to stay in the cache until they are written.


def write(path: StrPath, trie: Trie, vocabulary: Vocabulary, normalised: bool) -> None:
    with files.replacing(path) as stream:
        if str(path).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", compresslevel=1, fileobj=stream, mtime=0) as compressed:
                _write(compressed.write, trie, vocabulary, normalised)
        else:
            _write(stream.write, trie, vocabulary, normalised)


def _extras(vocabulary: Vocabulary, normalised: bool) -> Header | None:
    header, _ = replace(vocabulary, known=None).packed()
    if vocabulary.subwords:
        header["sentencepiece"] = vocabulary.subwords.proto.hex()
    plain = normalised and not (vocabulary.subwords or vocabulary.preparation or vocabulary.scores_unknown)
    plain = plain and not vocabulary.unk_is_word
    return None if plain else header | {"normalised": normalised}


def _write(write: Callable[[Any], object], trie: Trie, vocabulary: Vocabulary, normalised: bool) -> None:
    if extras := _extras(vocabulary, normalised):
        text = json.dumps(extras, separators=(",", ":")).replace(" ", "\\u0020").encode()  # No line ends in a space.
        for first, stop in parallel.spans(len(text), _COMMENT_BYTES):
            write(COMMENT + text[first:stop] + b"\n")
    formatter = Formatter(vocabulary.arpa_lexicon)
    sizes = "".join(f"ngram {order}={len(level)}\n" for order, level in enumerate(trie, 1))
    write(f"\\data\\\n{sizes}".encode())
    for order, level in enumerate(trie, 1):
        write(f"\n\\{order}-grams:\n".encode())
        parallel.in_order(partial(formatter.lines, trie[:order]), parallel.spans(len(level), _SPAN), write)
    write(b"\n\\end\\\n")
