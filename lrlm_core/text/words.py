"""Telling words from punctuation, by a corpus' spelling."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import regex

from lrlm_core.text.characters import IN_WORD, LETTER, WORD_SIGNS
from lrlm_core.text.preparation import Preparation, Spelling
from lrlm_core.text.tokens import MARKERS

_USUAL_TAGS = "unk|noise|laugh|laughter|sil|silence|music|cough|breath|inaudible|unintelligible|spoken_noise|applause"
_HTML = r"a|b|i|p|s|u|br|em|fn|h\d|hr|li|ol|ul|td|th|tr|div|sub|sup|body|head|html|span|table|title|strong"
_SCRIPT_JOINS = r"""
    (?<=\d) [.,:/٫٬] (?=\d)
  | (?<=\p{Hebrew}) ["”] (?=\p{Hebrew})  # Typed for gershayim, in an abbreviation.
  | (?<=\p{Ethiopic}) [/.] (?=\p{Ethiopic}{1,2} (?!\p{L}))  # Abbreviations, as in ዶ/ር and ዓ.ም
  | (?<=(?<!\p{L}) \p{Ethiopic}) / (?=\p{Ethiopic})
"""
_CHEROKEE_CAPITALS = {
    ord(chr(code).lower()): code for code in range(0x13A0, 0x13F6)
}  # Its small letters are not in use.
_EASY = ",.?!;"  # Most chunks that are not letters alone are letters and one of these.


def _class(marks: str) -> str:
    return f"[{regex.escape(marks)}]" if marks else "(?!)"


def _pattern(spelling: Spelling) -> regex.Pattern[str]:
    at_start, at_end = (_class(marks.replace("'", "")) for marks in (spelling.at_start, spelling.at_end))
    run = rf"\p{{M}}{{0,4}}+ [{LETTER}\p{{N}}] [{IN_WORD}]*+"
    inside = rf"{_class(spelling.inside)}{{1,3}}"
    joins = rf"'{{1,2}} | '? [-־֊゠] '? | '? {inside} '? (?=[{LETTER}])"
    tag = r"\p{L} [\w-]{0,40}" if spelling.tags else _USUAL_TAGS
    return regex.compile(
        rf"""
        (?P<word>
            (?i: \[ (?:{tag}) \] | < (?! (?:{_HTML}) > ) (?:{tag}) > ) (?! [{LETTER}] )
          | <unk>
          | (?: https?:// | www\. ) [\w/.?=&%\#~+-]* [\w/]
          | ^ \w [\w.+-]*+ @ [\w-]++ (?: \. [\w-]++ )+
          | '[nN] (?! [{IN_WORD}] | ['-]\p{{L}} )
          | (?: {at_start}{{1,3}} (?=[{LETTER}]) )? {run} (?: (?: {joins} | {_SCRIPT_JOINS} ) {run} )*+
            (?: (?<!\d) {at_end}{{1,3}} )?
          | [{WORD_SIGNS}]
        )
        | ( \.{{2,}} | \S )
        """,
        regex.VERBOSE,
    )


class Detached(NamedTuple):
    """How often each mark was taken from between two letters, and from the start and the end of a word."""

    inside: Counter[str]
    at_start: Counter[str]
    at_end: Counter[str]


class Tokeniser:
    def __init__(self, preparation: Preparation, spelling: Spelling) -> None:
        self._lower, self._keeps = preparation.case == "lower", preparation.punctuation == "keep"
        self._pairs = ["İi", *spelling.lower_case]  # Unicode's small İ has a second dot.
        self._token = _pattern(spelling)
        self._easy = set(_EASY).difference(spelling.at_end)

    def fold(self, text: str) -> str:
        if not self._lower:
            return text
        for pair in self._pairs:
            text = text.replace(pair[0], pair[1])
        text = text.lower()
        text = text.translate(_CHEROKEE_CAPITALS) if not text.isascii() and re.search("[ꭰ-ꮿᏸ-ᏽ]", text) else text
        return text if text.isascii() else unicodedata.normalize("NFC", text)

    def tokenise(self, chunks: Sequence[str], counts: Sequence[int]) -> tuple[list[str], Detached]:
        """The tokens of each distinct run of characters between spaces, with spaces between them."""
        folded = self.fold("\n".join(chunks)).split("\n") if chunks else []
        detached = Detached(Counter(), Counter(), Counter())
        for index, chunk in enumerate(folded):
            if chunk.isalpha():
                continue
            if chunk[-1] in self._easy and (word := chunk[:-1]).isalpha():
                folded[index] = f"{word} {chunk[-1]}" if self._keeps else word
                detached.at_end[chunk[-1]] += counts[index]
            else:
                folded[index] = self._tokens_of(chunk, counts[index], detached)
        return folded, detached

    def _tokens_of(self, chunk: str, count: int, detached: Detached) -> str:
        tokens = [(word or mark, bool(word) and is_word(word)) for word, mark in self._token.findall(chunk)]
        if len(tokens) == 1:
            return tokens[0][0] if tokens[0][1] or self._keeps else ""
        places = [place for place, (_, as_word) in enumerate(tokens) if as_word]
        for place, (token, as_word) in enumerate(tokens if places else ()):
            if not as_word:
                where = (
                    detached.at_start
                    if place < places[0]
                    else detached.at_end
                    if place > places[-1]
                    else detached.inside
                )
                where[token[0]] += count
        return " ".join(token for token, as_word in tokens if as_word or self._keeps)


def fold(text: str, *, lower: bool) -> str:
    return unicodedata.normalize("NFC", text.lower() if lower else text)


def is_word(token: str) -> bool:
    """Whether a prepared token is a word, as opposed to punctuation."""
    return (
        token[:1].isalnum()
        or token in MARKERS
        or any(map(str.isalnum, token))
        or (len(token) == 1 and token in WORD_SIGNS)
        or _is_new_letter(token)
    )


def _is_new_letter(token: str) -> bool:
    """Of a script that is newer than this Python's tables."""
    return token[:1] > "\uffff" and bool(regex.match(r"[\p{L}\p{N}]", token))
