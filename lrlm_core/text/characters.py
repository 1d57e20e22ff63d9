"""Which characters are letters, and one spelling for those that are typed in several ways."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

import numpy as np
import regex

QUOTES = "'’‘`´′‛＇"  # Typed for an apostrophe, which may be a letter or a quotation mark.
MODIFIERS = "ʼʻꞌ"  # Apostrophes that Unicode itself classes as letters.
WORD_SIGNS = "၌၍၎၏⁊"  # Words that Unicode classes as punctuation.

# Unicode's rules for word breaks count tone letters and the like as letters, although their category is a symbol's.
LETTER = r"\p{L}\p{Word_Break=ALetter}\p{Word_Break=Hebrew_Letter}"
JOINERS = "\u200c\u200d\u180e"  # Invisible, but part of a word's spelling.
IN_WORD = rf"{LETTER}\p{{M}}\p{{N}}{JOINERS}"

# The scripts that are written without spaces between words, and whether ICU has a dictionary of their words.
UNSPACED = {
    **dict.fromkeys(["Han", "Thai", "Lao", "Khmer", "Myanmar"], True),
    **dict.fromkeys(["Yi", "Javanese", "Balinese", "Tai_Tham", "New_Tai_Lue", "Tai_Le", "Ahom"], False),
}
_SPACE_LIKE = "፡་༌"  # Ethiopic's space between words, and Tibetan's between syllables.
_STRETCHERS = "ـߺ᠊"  # They lengthen a joined letter, in Arabic, N'Ko and Mongolian.
_RESPELT = (
    {"‐": "-", "‑": "-", "ŉ": " 'n ", "\u00ad": ""} | dict.fromkeys(_SPACE_LIKE, " ") | dict.fromkeys(_STRETCHERS, "")
)
_GLYPH = regex.compile(r"[ﬀ-ﬗ\ufb1d-\ufdff\ufe70-\ufefc]")  # Ligatures and positional forms, as PDFs have them.
_ENTITY = re.compile(r"&#?\w{2,8};")
ZERO_WIDTH_SPACE = "\u200b"
# The Afrikaans article, however it was typed or detached. In Xitsonga, ' n'wana is a quote and a word.
_REST_OF_ARTICLE = rf" ?([nN])(?<![{IN_WORD}][{QUOTES}ʼ] ?.)(?![{IN_WORD}]|[{QUOTES}-]\p{{L}})"


def script_class(script: str) -> str:
    """The letters of a script, for use within [ ]. Japanese mixes three."""
    return r"\p{Han}\p{Hiragana}\p{Katakana}ー" if script == "Han" else rf"\p{{Script={script}}}"


ANY_UNSPACED = "".join(map(script_class, UNSPACED))


def inventory(text: str) -> Counter[str]:
    """How often each character occurs. Knowing that spares most searches."""
    if len(text) < 2000:
        return Counter(text)
    counts: Counter[str] = Counter()
    for start in range(0, len(text), 1 << 18):
        tally = np.bincount(np.frombuffer(text[start : start + (1 << 18)].encode("utf-32-le"), np.uint32))
        counts.update({chr(code): int(tally[code]) for code in np.flatnonzero(tally).tolist()})
    return counts


def places_of(character: str, text: str) -> Iterator[int]:
    """For a rare character, many times faster than a pattern that starts with a set of them."""
    place = -1
    while (place := text.find(character, place + 1)) >= 0:
        yield place


def _unescape(entity: re.Match[str]) -> str:
    plain = html.unescape(entity[0])
    return plain.replace("\n", " ") if len(plain) == 1 else entity[0]


def _respelling(character: str) -> str:
    if character in _RESPELT or character in f" \n{JOINERS}{ZERO_WIDTH_SPACE}":
        return _RESPELT.get(character, character)
    if _GLYPH.match(character):
        return unicodedata.normalize("NFKC", character).replace(_STRETCHERS[0], "")
    category = unicodedata.category(character)
    return "" if category == "Cf" else " " if category[0] == "Z" or category == "Cc" else character


def normalise(text: str) -> tuple[str, Counter[str], Counter[str]]:
    """NFC, one hyphen, one space and no invisible characters; then the characters that it has, and those removed.

    Newlines stay, and none is added.
    """
    text = _ENTITY.sub(_unescape, text) if "&" in text else text
    text = re.sub(r"\x1b\[[\d;]*m", "", text) if "\x1b" in text else text  # A terminal's colours.
    present, removed = inventory(text), Counter[str]()
    if "፡" in present or (":" in present and any("ሀ" <= character <= "ፚ" for character in present)):
        text = regex.sub(r"(?<=\p{Ethiopic} ?)(?:፡፡|::)", "።", text)  # As keyboards without the stop type it.
        present["።"] += 1
    for character in list(present):
        if (respelt := _respelling(character)) != character:
            text, count = text.replace(character, respelt), present.pop(character)
            present.update(dict.fromkeys(respelt, count))
            removed[character] += 0 if respelt else count
    if present[ZERO_WIDTH_SPACE]:  # It parts words where spaces do not, and is debris elsewhere.
        text = regex.sub(rf"\u200b(?:(?<=[{ANY_UNSPACED}].)|(?=[{ANY_UNSPACED}]))", " ", text)
        removed[ZERO_WIDTH_SPACE], text = text.count(ZERO_WIDTH_SPACE), text.replace(ZERO_WIDTH_SPACE, "")
    for shape in f"{QUOTES}ʼ":
        if present[shape]:
            text, articles = regex.subn(shape + _REST_OF_ARTICLE, r"'\1", text)
            present[shape] -= articles
            present["'"] += articles
    return (text if text.isascii() else unicodedata.normalize("NFC", text)), present, +removed


def named(character: str) -> str:
    """As a message shows it."""
    if unicodedata.category(character)[0] in "CZM" or character in _STRETCHERS:
        return f"U+{ord(character):04X} ({unicodedata.name(character, 'unnamed').lower()})"
    return character
