"""The tokeniser of a pretrained model, in the place of subwords that lrlm fits."""

import json
import re
from functools import cached_property
from itertools import chain

import numpy as np
lazy from tokenizers import Tokenizer

from lrlm_core._support.arrays import Ids
from lrlm_core.errors import LrlmError
from lrlm_core.text.subwords import WORD_START, Subwords
from lrlm_core.text.tokens import EOS, MARKERS, Tokens

_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
# A byte-level tokeniser writes each byte as a character: its own, or else the next one from 256 up.
_BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(code): byte for code, byte in enumerate(sorted(set(range(256)).difference(_PRINTABLE)), 256)
}


def _spelt(piece: str, byte_level: bool) -> bytes:
    if byte_level:
        return bytes(map(_BYTE_OF.__getitem__, piece)) if _BYTE_OF.keys() >= set(piece) else piece.encode()
    if byte := re.fullmatch("<0x([0-9A-F]{2})>", piece):
        return bytes.fromhex(byte[1])
    return piece.replace(WORD_START, " ").encode()


class Tokeniser(Subwords):
    """From a `tokenizer.json`. Its own ids come after the three markers, and its line end is EOS."""

    def __init__(self, proto: bytes) -> None:
        self.proto = proto
        self._own = Tokenizer.from_buffer(proto)
        self._own.no_padding()
        self._own.no_truncation()
        self._own.encode_special_tokens = True  # A user's <|endoftext|> is text like any other.
        byte_level = '"ByteLevel"' in json.dumps(json.loads(proto)["decoder"])
        special = {index for index, token in self._own.get_added_tokens_decoder().items() if token.special}
        own = (
            b"" if index in special else _spelt(self._own.id_to_token(index) or "", byte_level)
            for index in range(max(self._own.get_vocab().values()) + 1)
        )
        self.spellings = [*(b"" for _ in MARKERS), *own]
        self.line_end: int = self._own.encode("a\n", add_special_tokens=False).ids[-1]
        if self.spellings[len(MARKERS) + self.line_end] != b"\n":
            raise LrlmError("this model's tokeniser has no token for a line end, so it cannot score a sentence's end")
        first = self._own.encode("a", add_special_tokens=False).ids[0]
        self.first_space = b" " * self.spellings[len(MARKERS) + first].startswith(b" ")
        # Names for the vocabulary, which must be distinct and hold no white space.
        names = (re.sub(r"[\s\x00-\x20]", WORD_START, piece) for piece in self.fitted_pieces)
        self.pieces = [*MARKERS, *(f"{index}:{name}" for index, name in enumerate(names))]

    @property
    def size(self) -> int:
        return len(self.spellings) - len(MARKERS)

    @cached_property
    def fitted_pieces(self) -> list[str]:
        spelt = (spelling.decode(errors="replace") for spelling in self.spellings[len(MARKERS) :])
        return [piece.replace(" ", WORD_START) or WORD_START for piece in spelt]

    def encode(self, tokens: Tokens) -> Ids:
        lines = tokens.lines()
        encoded = self._own.encode_batch_fast(lines, add_special_tokens=False)
        sentences = [[len(MARKERS) + index for index in sentence.ids] for sentence in encoded]
        for line, ids in zip(lines, sentences, strict=True):
            if (read := self.decode(ids)) != line:
                raise LrlmError(
                    f"this model's tokeniser reads {line[:200]!r} as {read[:200]!r}, so it would not pay for every "
                    "character; prepare the text, or choose a model that can spell it"
                )
        return np.fromiter(chain.from_iterable([*ids, EOS] for ids in sentences), np.int32)
