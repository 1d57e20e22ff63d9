"""Lossless subword units on sentencepiece: characters, BPE and unigram pieces."""

import io
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
lazy import sentencepiece

from lrlm_core._support import parallel
from lrlm_core._support.arrays import Ids, offsets_of
from lrlm_core.errors import LrlmError
from lrlm_core.text.tokens import EOS, MARKERS, Tokens, expand

WORD_START = "▁"
OWN_UNIT = "own"  # The tokeniser of a pretrained model.
_BYTE_PIECES = 256
_FIRST_BYTE = len(MARKERS)
_MANY_WORDS = 5000  # Fewer are segmented before a thread could start.
_LONGEST_FITTED = 200  # Longer words are still encoded, but would only slow fitting down.


def parse_unit(unit: str) -> tuple[str, int]:
    """The kind of unit and the number of pieces, which is 0 where none is given."""
    match = re.fullmatch(rf"(word|char|{OWN_UNIT})|(bpe|unigram)(?::([1-9]\d{{0,5}}))?", str(unit))
    if not match:
        raise LrlmError(f"unit is {unit!r}; choose word, char, bpe or unigram, or give a size, as in bpe:2000")
    return match[1] or match[2], int(match[3] or 0)


def pieces_for(words: float) -> int:
    """The number of pieces that suits a network trained on this many words."""
    return int(round(min(max(4 * words**0.5, 200), 8000), -2))


class Subwords:
    """Splits words into pieces. A word's first piece starts with WORD_START; bytes spell what no piece covers."""

    first_space = b" "  # What comes before a sentence's first word.

    def __init__(self, proto: bytes) -> None:
        self.proto = proto
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=proto)
        self.pieces: list[str] = self._processor.id_to_piece(list(range(len(self._processor))))

    @classmethod
    def fit(cls, tokens: Tokens, unit: str) -> Subwords:
        """Fit as many pieces as `unit` asks for, or as the text can fill, but at least one for each character."""
        kind, size = parse_unit(unit)
        if kind == OWN_UNIT:
            raise LrlmError(f"only a pretrained model has the unit `{OWN_UNIT}`")
        size = size or (0 if kind == "char" else pieces_for(int(tokens.lengths.sum())))
        counted = zip(tokens.words[EOS + 1 :], tokens.counts[EOS + 1 :].tolist(), strict=True)
        words = sorted((word[:_LONGEST_FITTED].replace(WORD_START, ""), count) for word, count in counted if count)
        alphabet = len({WORD_START, *chain.from_iterable(word for word, _ in words)})
        proto = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(f" {word}\t{count}" for word, count in words),
            input_format="tsv",
            model_writer=proto,
            model_type=kind,
            vocab_size=max(size, alphabet + len(MARKERS)) + _BYTE_PIECES,
            hard_vocab_limit=False,
            character_coverage=1.0,
            byte_fallback=True,
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            split_by_unicode_script=False,
            shrinking_factor=0.5,  # Unigram fitting takes half as long as with 0.75, for 0.1% more bits.
            num_threads=1,  # The pieces depend on the thread count.
            minloglevel=2,
        )
        return cls(proto.getvalue())

    @property
    def size(self) -> int:
        """The number of pieces, not counting the bytes."""
        return len(self.pieces) - _BYTE_PIECES

    @property
    def fitted_pieces(self) -> list[str]:
        return self.pieces[_FIRST_BYTE + _BYTE_PIECES :]

    @cached_property
    def spellings(self) -> list[bytes]:
        """What each piece stands for, with a space for the start of a word. Markers stand for nothing."""
        ordinary = (piece.replace(WORD_START, " ").encode() for piece in self.fitted_pieces)
        return [*(b"" for _ in MARKERS), *(bytes([byte]) for byte in range(_BYTE_PIECES)), *ordinary]

    def _segment(self, words: Sequence[str]) -> list[list[int]]:
        threads = parallel.cores() if len(words) > _MANY_WORDS else 1
        segmented: list[list[int]] = self._processor.encode([f" {word}" for word in words], num_threads=threads)
        literal = [_FIRST_BYTE + byte for byte in WORD_START.encode()]
        for index, word in enumerate(words):
            if WORD_START in word:  # sentencepiece would read it as a space.
                first, *rest = self._processor.encode(f" {word}".split(WORD_START), num_threads=1)
                segmented[index] = [*first, *chain.from_iterable(literal + part for part in rest)]
        return segmented

    def pieces_of(self, word: str) -> list[int]:
        return self._segment([word])[0] if WORD_START in word else self._processor.encode(f" {word}")

    def encode(self, tokens: Tokens) -> Ids:
        used = np.flatnonzero(tokens.counts)
        segmented = self._segment([tokens.words[index] for index in used])
        if len(used):
            segmented[int(np.searchsorted(used, EOS))] = [EOS]
        lengths = np.zeros(len(tokens.lexicon), np.int64)
        lengths[used] = list(map(len, segmented))
        return expand(tokens.ids, np.fromiter(chain.from_iterable(segmented), np.int32), offsets_of(lengths))

    def decode(self, ids: Iterable[int]) -> str:
        return (
            b"".join(self.spellings[index] for index in ids)
            .decode(errors="replace")
            .removeprefix(self.first_space.decode())
        )
