"""Splitting paragraphs into sentences, and telling when that is needed."""

from collections.abc import Callable
from functools import cache

import regex

from lrlm_core.text.characters import MODIFIERS, QUOTES
from lrlm_core.text.preparation import Spelling

# A script's own stop, which no abbreviation has. Unicode also lists a Burmese and a Javanese comma, and not Tibetan's.
_OWN_STOP = r"[[\p{Sentence_Terminal}།༎។៕]--[.!?․၊꧈]]"
_CLOSING = rf"""[{QUOTES}"”»›)\]\p{{Pe}}]"""
_OPENING = rf"""[{QUOTES}{MODIFIERS}"“”„«‹¿¡ǀǁǂǃʔ\p{{Ps}}]"""
# Georgian has capitals in Unicode, but not at the start of sentences.
_CASELESS = r"[[\p{Lo}\p{Georgian}]--[ǀǁǂǃʔªº]]"
FINISHED = regex.compile(rf"(?r)(?:[.!?…]|{_OWN_STOP}){_CLOSING}*\s*$", regex.V1)
_NARROWEST, _WIDEST = 30, 140  # Margins, in characters.
_FULL = 0.75  # Of the margin: a long word may not have fitted.

Split = Callable[[str], list[str]]


@cache
def _boundary(
    abbreviations: tuple[str, ...], stops: str, letters: str, openers: str, capitals: bool, own_stops: str
) -> regex.Pattern[str]:
    titles = "|".join(regex.escape(word) for word in abbreviations if word[0].isupper()) or "(?!)"
    others = (
        "|".join(
            regex.escape(word if capitals else word.lower())
            for word in abbreviations
            if not (capitals and word[0].isupper())
        )
        or "(?!)"
    )
    initial = r"(?<!\p{Lu})\p{Lu}" if capitals else r"(?<![\p{L}\p{M}'])\p{L}"
    abbreviation = rf"""
        {titles} | {initial} | \b(?:{others}) | ^\s*\d+
      | (?<![\p{{L}}\p{{M}}])\p{{Lo}} | \p{{Lo}}\p{{M}}*\.\p{{Lo}}\p{{M}}*  # Initials, in scripts without capitals.
    """
    shared = regex.escape("".join(sorted(set(f".!?…{stops}").difference(letters))))
    opening = rf"[{_OPENING}{regex.escape(openers)}\p{{Pd}}]"
    first_letter = rf"[\p{{Lu}}\p{{Lt}}{_CASELESS}]" if capitals else r"\p{L}"
    # Every alternative starts with one class of stops, which lets the search skip all else quickly.
    return regex.compile(
        rf"""
        [{shared}:|{own_stops}]
        (?: (?<=[{shared}]) (?<! (?:{abbreviation}) \. )
            (?: [{shared}{_CLOSING}\-]{{0,8}} \K \s+ (?= {opening}{{0,4}} {first_letter} | [{QUOTES}ʼ]n \s )
              | (?<= \p{{Ll}}{{2}} . ) \K (?= \p{{Lu}} \p{{L}} )  # Glued by PDF extraction, as in ekhaya.Uthe
              | (?<= [\p{{Han}}\p{{Hiragana}}\p{{Katakana}}] [!?] ) \K (?= \p{{Lo}} ) )
          | (?: (?<={_OWN_STOP}) (?! (?<=\d．) \d )
              | (?<=\p{{Armenian}}:) (?=\s+\p{{Lu}})  # Typed for the stops that they look like.
              | (?<=[\p{{Devanagari}}\p{{Bengali}}\p{{Gurmukhi}}\p{{Oriya}}]\ ?\|) )
            (?: \ ?[|{_OWN_STOP}] | {_CLOSING} (?<![{QUOTES}"](?=\p{{L}})) ){{0,8}}+ \K \s*+ (?=.) )
        """,
        regex.VERBOSE | regex.V1,
    )


def splitter(spelling: Spelling, characters: str) -> Split:
    """For text that has no other characters than these."""
    own_stops = "".join(sorted(set(regex.findall(_OWN_STOP, characters, flags=regex.V1))))
    letters, openers = spelling.at_end, spelling.at_start
    return _boundary(spelling.abbreviations, spelling.stops, letters, openers, spelling.capitals, own_stops).split


def unwrap(lines: list[str], split: Split, finished: regex.Pattern[str] = FINISHED) -> list[str]:
    """Rejoin paragraphs that were broken at a margin, as mail and PDFs do. Other text is left as it is.

    The sign is that most lines are nearly of one width, which sentences never are, and that those stop mid-sentence.
    """
    if len(lines) < 4:
        return lines
    widths = sorted(len(line.rstrip()) for line in lines if line.strip())
    margin = widths[len(widths) * 9 // 10] if widths else 0
    if not _NARROWEST <= margin <= _WIDEST:
        return lines
    full = [_FULL * margin <= len(line.rstrip()) <= margin / _FULL for line in lines]
    if sum(full) <= len(widths) / 2:
        return lines
    unfinished = sum(is_full and not finished.match(line) for line, is_full in zip(lines, full, strict=True))
    if unfinished <= max(3, len(widths) / 2):
        return lines
    if len(split(" ".join(lines[:400]))) < min(len(widths), 400) / 10:  # As in a list of prompts.
        return lines
    paragraphs: list[list[str]] = []
    for line, after_full in zip(lines, [False, *full], strict=False):
        if not (line.strip() and paragraphs and paragraphs[-1][-1] and (after_full or line.lstrip()[0].islower())):
            paragraphs.append([])
        paragraphs[-1].append(line.strip())
    return list(map(" ".join, paragraphs))


def looks_like_paragraphs(lines: list[str], split: Split) -> bool:
    """Whether lines, once unwrapped, hold one and a half sentences or more on average, by an even sample of them."""
    lines = [line for line in unwrap(lines, split) if line.strip()]
    sample = lines[:: len(lines) // 2000 + 1]
    breaks = sum(len(split(line)) - 1 for line in sample)
    return breaks >= max(2, len(sample) / 2)
