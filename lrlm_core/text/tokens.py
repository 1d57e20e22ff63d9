"""Text as documents of sentences, held in one flat array of word ids."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np
import xxhash

from lrlm_core._support import limits
from lrlm_core._support.arrays import Ids, Ints, Mask, offsets_of, ranges
from lrlm_core._support.storage import Arrays
from lrlm_core.errors import LrlmError
from lrlm_core.text._lexicon import Lexicon
from lrlm_core.text.reading import Document

UNK, BOS, EOS = 0, 1, 2
WORD_END = -1  # In place of a token: any of those that end the word before them.
MARKERS = ("<unk>", "<s>", "</s>")
KALDI_UNK = "<UNK>"  # Kaldi's spelling of the unknown word, which KenLM also takes.
_EXPANDED_AT_ONCE = 1 << 15  # Tokens. The indices for a whole text would take several times its memory.


def lexicon_of(words: Iterable[str] = ()) -> Lexicon:
    """The three markers, then these distinct words."""
    return Lexicon("\n".join([*MARKERS, *words, ""]).encode())


def sorted_subset(lexicon: Lexicon, kept: np.ndarray) -> tuple[Lexicon, Ints]:
    """The markers, then in code-point order the words for which `kept` is not zero; and the id that each had."""
    words = lexicon.in_order(np.flatnonzero(kept[len(MARKERS) :]) + len(MARKERS))
    ids = np.concatenate((np.arange(len(MARKERS)), words))
    return lexicon.subset(ids), ids


def words_of(lexicon: Lexicon) -> list[str]:
    return lexicon.text().decode().split("\n")[:-1]


def sentence_offsets(ids: Ids) -> Ints:
    """Where each sentence starts, then where the last one ends."""
    return np.concatenate(([0], np.flatnonzero(ids == EOS) + 1))


def document_offsets(ids: Ids, documents: Ints) -> Ints:
    """Where each document starts, then where the last one ends. `documents` has a number for each sentence."""
    changes = np.flatnonzero(np.diff(documents)) + 1
    return sentence_offsets(ids)[np.concatenate(([0], changes, [len(documents)]))]


def previous_tokens(ids: Ids, offsets: Ints | None = None) -> Ids:
    """The token before each token. It is BOS at each sentence's start or, given their `offsets`, at each document's."""
    previous = np.roll(ids, 1)
    previous[previous == EOS if offsets is None else offsets[:-1]] = BOS
    return previous


def expand(ids: Ids, replacements: Ids, offsets: Ints) -> Ids:
    """Put `replacements[offsets[i] : offsets[i + 1]]` in the place of each id i."""
    lengths, parts = np.diff(offsets), np.array_split(ids, len(ids) // _EXPANDED_AT_ONCE + 1)
    return np.concatenate([replacements[ranges(offsets[part], lengths[part])] for part in parts])


class Tokens:
    """Tokenised sentences. `ids` index `lexicon`, and each sentence ends in EOS; BOS is implied."""

    def __init__(self, lexicon: Lexicon, ids: Ids, documents: Ints | None = None) -> None:
        self.lexicon = lexicon
        self.ids = ids
        if documents is not None:
            self.documents = documents

    @classmethod
    def split(cls, documents: Sequence[Document]) -> Tokens:
        """One sentence for each line, blank lines included, split at white space."""
        lexicon = lexicon_of()
        parts = []
        for document in documents:
            data = document.text.encode()
            if b"<" in data and (b"<s>" in data or b"</s>" in data):
                data = _without_markers(data, document)
            parts.append(lexicon.intern(data, grow=True, line_ends=True))
        limits.require_at_most(sum(map(len, parts)), limits.TEXT_BYTES // 2, "the number of tokens")
        limits.require_at_most(len(lexicon), limits.VOCABULARY, "the number of distinct words")
        if len(parts) == 1:
            return cls(lexicon, parts[0])
        sentences = [np.count_nonzero(part == EOS) for part in parts]
        return cls(lexicon, np.concatenate(parts), np.repeat(np.arange(len(parts)), sentences))

    @cached_property
    def documents(self) -> Ints:
        """The number of each sentence's document. Unless they were given, a blank line ends one."""
        blank = self.lengths == 0
        return np.cumsum(blank) - blank

    @cached_property
    def digest(self) -> str:
        """Of the words and sentences themselves, however the lexicon numbers them."""
        used = np.flatnonzero(self.counts)
        hashes = np.zeros(len(self.lexicon), np.uint64)
        hashes[used] = [xxhash.xxh3_64_intdigest(self.lexicon[index].encode()) for index in used.tolist()]
        return xxhash.xxh3_64_hexdigest(hashes[self.ids].data)

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.lexicon)

    @cached_property
    def offsets(self) -> Ints:
        return sentence_offsets(self.ids)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.ids, minlength=len(self.lexicon))

    @property
    def lengths(self) -> Ints:
        """Words in each sentence."""
        return np.diff(self.offsets) - 1

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def characters(self) -> Ints:
        """Characters in each sentence: its words, single spaces between them, and one for the line end."""
        widths = np.fromiter(map(len, self.words), np.int64) + 1
        widths[EOS] = 0
        return np.maximum(np.add.reduceat(widths[self.ids], self.offsets[:-1]), 1)

    def select(self, sentences: Ints | Mask) -> Tokens:
        places = ranges(self.offsets[:-1][sentences], self.lengths[sentences] + 1)
        return Tokens(self.lexicon, self.ids[places], self.documents[sentences])

    def without_blanks(self) -> Tokens:
        filled = self.lengths > 0
        return self if filled.all() else self.select(filled)

    def rewrite(self, replace: Callable[[str], str]) -> Tokens:
        """Replace each word by the words, if any, in `replace(word)`, which is called once for each distinct word."""
        return self.replaced("\n".join([*map(replace, self.words[len(MARKERS) :]), ""]))

    def replaced(self, replacements: str) -> Tokens:
        """Like `rewrite`, with a line for each word of the lexicon after the markers."""
        lexicon = lexicon_of()
        # Line i holds the replacement of word i, so each line's EOS only separates one replacement from the next.
        lines = "\n".join([*MARKERS[:2], "", replacements])
        pieces = lexicon.intern(lines.encode(), grow=True, line_ends=True)
        lengths = np.diff(sentence_offsets(pieces)) - 1
        lengths[EOS] = 1  # EOS itself is replaced by the EOS that ends its empty line.
        kept = pieces != EOS
        kept[sentence_offsets(pieces)[EOS]] = True
        return Tokens(lexicon, expand(self.ids, pieces[kept], offsets_of(lengths)), self.documents)

    def text(self) -> str:
        """A sentence on each line."""
        spelt = np.array([f"{word} " for word in self.words], object)
        spelt[EOS] = "\n"
        return "".join(spelt[self.ids].tolist()).replace(" \n", "\n")

    def lines(self) -> list[str]:
        return self.text().split("\n")[:-1]

    def arrays(self) -> Arrays:
        return {"words": np.frombuffer(self.lexicon.text(), np.uint8), "ids": self.ids, "documents": self.documents}

    @classmethod
    def restore(cls, arrays: Arrays) -> Tokens:
        return cls(Lexicon(arrays["words"].tobytes()), arrays["ids"], arrays["documents"])


def _without_markers(data: bytes, document: Document) -> bytes:
    """Drop the <s> and </s> that other tools put around a sentence."""
    lines = []
    for number, line in enumerate(data.translate(_CONTROLS_TO_SPACES).splitlines(), document.first_line):
        words = line.split()
        words = words[words[:1] == [b"<s>"] : len(words) - (words[-1:] == [b"</s>"])]
        if b"<s>" in words or b"</s>" in words:
            raise LrlmError(f"{document.name}, line {number}: <s> or </s> is inside a sentence; give one a line")
        lines.append(b" ".join(words))
    return b"\n".join([*lines, b""])


_CONTROLS_TO_SPACES = bytes(32 if byte < 32 and byte not in b"\r\n" else byte for byte in range(256))


def first_words(tokens: Tokens, words: int) -> Tokens:
    """Whole sentences, up to about this many words."""
    return tokens.select(np.cumsum(tokens.lengths) - tokens.lengths < words)
