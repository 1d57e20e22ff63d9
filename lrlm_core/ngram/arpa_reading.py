"""Reading ARPA files, as any toolkit writes them."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from mmap import mmap
from typing import NoReturn

import numpy as np

from lrlm_core._support import limits, parallel, storage
from lrlm_core._support.arrays import offsets_of
from lrlm_core._support.files import StrPath
from lrlm_core.errors import LrlmError
from lrlm_core.ngram import _arpa
from lrlm_core.ngram._automaton import Automaton
from lrlm_core.ngram.arpa_writing import COMMENT
from lrlm_core.ngram.assembly import RepeatedNgram, Table, assemble
from lrlm_core.ngram.trie import Trie
from lrlm_core.text._lexicon import Lexicon
from lrlm_core.text.reading import open_gzip, read_limited
from lrlm_core.text.tokens import BOS, EOS, KALDI_UNK, MARKERS, UNK, lexicon_of, words_of
from lrlm_core.text.vocabulary import Vocabulary

UNLISTED_UNK = -98.0  # The cost of an unknown word where a file gives none: the largest that ARPA can tell from zero.
_SPAN_BYTES = _PREAMBLE_BYTES = 1 << 20
_LARGE_BACKOFF, _MOST_CHECKED = 1, 100
_DATA = re.compile(rb"(?:\A\xef\xbb\xbf|^)[ \t]*\\data\\\s*?\n", re.MULTILINE)
_SIZE = re.compile(rb"\s*ngram[ \t]+(\d{1,9})[ \t]*=[ \t]*(\d{1,18})\s*?\n")
_ROW = re.compile(rb"[^\0- ].*")
_HEADING = re.compile(rb"\s*(\\(\d{1,9})-grams:\s*?\n|\\end\\)")


def _is_gzip(path: StrPath) -> bool:
    return storage.map_file(path)[:2] == b"\x1f\x8b"


def holds_arpa(path: StrPath) -> bool:
    """By its contents, whatever its name."""
    if _is_gzip(path):
        with open_gzip(path) as stream:
            start = stream.read(_PREAMBLE_BYTES)
    else:
        start = storage.map_file(path)[:_PREAMBLE_BYTES]
    return start.startswith(COMMENT + b"{") or bool(_DATA.search(start))


def read(path: StrPath) -> tuple[Trie, Vocabulary, bool]:
    """A file's n-grams and vocabulary, and whether its scores are probabilities."""
    if _is_gzip(path):
        with open_gzip(path) as stream:
            return _Reader(str(path), read_limited(stream, str(path))).read()
    return _Reader(str(path), storage.map_file(path)).read()


class _Reader:
    def __init__(self, name: str, data: bytes | mmap) -> None:
        self.name, self.data, self.view = name, data, memoryview(data)
        self.section_starts: list[int] = []

    def fail(self, offset: int, message: str) -> NoReturn:
        raise LrlmError(f"{self.name}, line {_arpa.count_lines(self.view[:offset]) + 1}: {message}")

    def fail_at_row(self, start: int, row: int, message: str) -> NoReturn:
        self.fail(next(islice(_ROW.finditer(self.data, start), row, None)).start(), message)

    def read(self) -> tuple[Trie, Vocabulary, bool]:
        start = _DATA.search(self.data)
        if not start:
            raise LrlmError(f"{self.name} is not an ARPA file in UTF-8: it has no \\data\\ line")
        sections = self.sections(start.end())
        listed = lexicon_of()
        unigrams = self.table(1, *next(sections), listed)
        comment = b"".join(
            re.findall(rb"(?m)^(?:\xef\xbb\xbf)?" + COMMENT + rb"([^\r\n]*)", self.data[: start.start()])
        )
        vocabulary, normalised = self.vocabulary(listed, UNK in unigrams.grams, comment)
        lexicon = vocabulary.arpa_lexicon
        ids = lexicon.intern(listed.text(), grow=False, line_ends=False)
        tables = [self.all_words(unigrams._replace(grams=ids[unigrams.grams]))]
        tables += (self.table(order, *section, lexicon) for order, section in enumerate(sections, 2))
        try:
            trie = assemble(tables)
        except RepeatedNgram as repeated:
            self.fail_at_row(self.section_starts[repeated.order - 1], repeated.row, "this n-gram is listed twice")
        trie[0].log_probs[BOS] = -np.inf
        trie[0].log_probs[UNK] = max(trie[0].log_probs[UNK], UNLISTED_UNK)
        if normalised:
            self.check_backoffs(trie, tables, vocabulary)
        if len(trie) > 1 and not vocabulary.scores_unknown and (trie[1].words == UNK).any():
            vocabulary = replace(vocabulary, unk_is_word=True)
        return trie, vocabulary, normalised

    def check_backoffs(self, trie: Trie, tables: list[Table], vocabulary: Vocabulary) -> None:
        """A weight may be above one, but not so far that it gives a word a probability above one."""
        automaton = None
        for order, table in enumerate(tables[:-1], 1):
            large = np.flatnonzero(table.backoffs > _LARGE_BACKOFF)
            for row in large[np.argsort(-table.backoffs[large])[:_MOST_CHECKED]].tolist():
                automaton, state = automaton or Automaton(trie, vocabulary), 0
                for word in table.grams[row].tolist():
                    state = automaton.feed(state, word)
                automaton.distribution(state, log_probs := np.empty(len(vocabulary), np.float32))
                if (most := log_probs.max()) > 0.01 and table.grams[row, -1] != EOS:
                    cause = f"{table.backoffs[row]:+g} gives a word a probability of {10.0 ** float(most):.3g}"
                    message = f"the back-off weight {cause}; it should be a base-10 logarithm"
                    self.fail_at_row(self.section_starts[order - 1], row, message)

    def sections(self, at: int) -> Iterator[tuple[int, int, int]]:
        """Where the lines of each order start and stop, and how many the header promises."""
        sizes: list[int] = []
        while (size := _SIZE.match(self.data, at)) and int(size[1]) == len(sizes) + 1:
            sizes.append(int(size[2]))
            at = size.end()
        if not sizes:
            self.fail(at, "expected `ngram 1=` and a count")
        limits.require_at_most(len(sizes), limits.ORDER, f"the order of {self.name}")
        for order, promised in enumerate(sizes, 1):
            heading = _HEADING.match(self.data, at)
            if heading and heading[2] and int(heading[2]) == order:
                at = self.next_heading(heading.end())
                self.section_starts.append(heading.end())
                yield heading.end(), at, promised
            elif promised:
                self.fail(heading.start(1) if heading else at, f"expected \\{order}-grams:")
            else:
                self.section_starts.append(at)
                yield at, at, 0
        if not (heading := _HEADING.match(self.data, at)) or heading[2]:
            self.fail(at, "expected \\end\\; the header lists no more orders")

    def next_heading(self, at: int) -> int:
        while (at := self.data.find(b"\\", at)) >= 0:
            line = self.data.rfind(b"\n", 0, at) + 1
            if not self.data[line:at].strip():
                return line
            at = self.data.find(b"\n", at) + 1 or len(self.data)
        self.fail(len(self.data) - 1, "the file is cut short: it has no \\end\\")

    def table(self, order: int, start: int, stop: int, promised: int, lexicon: Lexicon) -> Table:
        cuts = [start]
        while cuts[-1] < stop:
            cuts.append(self.data.find(b"\n", min(cuts[-1] + _SPAN_BYTES, stop - 1)) + 1)
        texts = [self.view[first:last] for first, last in pairwise(cuts)]
        room = offsets_of(np.array(parallel.run_all(_arpa.count_lines, texts), np.int64))
        table = Table(np.empty((room[-1], order), np.int32), *np.empty((2, room[-1]), np.float32))

        def parse(index: int) -> int:
            own = slice(room[index], room[index + 1])
            out = table.grams[own], table.log_probs[own], table.backoffs[own]
            rows, fault, offset = _arpa.parse(texts[index], lexicon, order == 1, *out)
            if out[0][:rows].min(initial=0) < 0:
                row = int(out[0][:rows].min(axis=1).argmin())
                self.fail_at_row(cuts[index], row, "the line has a word that is not among the 1-grams")
            if fault:
                self.fail(cuts[index] + offset, fault)
            return rows

        filled = 0
        counts = parallel.run_all(parse, range(len(texts)), threads=1 if order == 1 else None)
        for first, rows in zip(room, counts, strict=False):
            if first != filled:  # Close the gap that blank lines left.
                for array in table:
                    array[filled : filled + rows] = array[first : first + rows]
            filled += rows
        if filled != promised:
            self.fail(stop, f"the header promises {promised:,} {order}-grams, but {filled:,} come before this line")
        return Table(table.grams[:filled], table.log_probs[:filled], table.backoffs[:filled])

    def vocabulary(self, listed: Lexicon, lists_unk: bool, comment: bytes) -> tuple[Vocabulary, bool]:
        try:
            words = sorted(words_of(listed)[len(MARKERS) :])
        except UnicodeDecodeError as error:
            word = error.object[: error.end].rpartition(b"\n")[2]
            self.fail(self.data.find(word, self.section_starts[0]), "this word is not UTF-8; convert the file to UTF-8")
        spelling = MARKERS[UNK] if lists_unk or KALDI_UNK not in words else words.pop(words.index(KALDI_UNK))
        lexicon = lexicon_of(words)
        if not comment.startswith(b"{"):
            return Vocabulary(lexicon, unk_spelling=spelling), True
        try:
            extras = json.loads(comment) | {"unk_spelling": spelling}
            arrays = {"words": lexicon.text(), "sentencepiece": bytes.fromhex(extras.get("sentencepiece", ""))}
            vocabulary = Vocabulary.restore(extras, {name: np.frombuffer(a, np.uint8) for name, a in arrays.items()})
            if len(vocabulary) != len(lexicon) or vocabulary.find(lexicon).min() < 0:
                raise ValueError("the pieces are not the 1-grams")
            return vocabulary, bool(extras["normalised"])
        except ValueError, TypeError, LookupError, RuntimeError:
            self.fail(self.data.find(COMMENT), "lrlm's comment is damaged, or does not match the 1-grams")

    def all_words(self, unigrams: Table) -> Table:
        """Add the markers that the file does not list."""
        if EOS not in unigrams.grams:
            self.fail(self.section_starts[0], "the 1-grams lack </s>")
        absent = np.array([[marker] for marker in (UNK, BOS) if marker not in unigrams.grams], np.int32).reshape(-1, 1)
        return unigrams.with_rows(absent, np.full(len(absent), UNLISTED_UNK, np.float32))
