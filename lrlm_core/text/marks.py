"""Other marks that may be letters: the colon of Mohawk nia:wen, the slash of Uduk, and the brackets of [noise]."""

from collections import Counter
from typing import Any

import regex

from lrlm_core.text.characters import ANY_UNSPACED, LETTER, QUOTES
from lrlm_core.text.evidence import Evidence, key_of

# Unicode's rules for word breaks keep these within a word, so they need no evidence.
MID_LETTER = ":·՟״‧"
_NEVER = regex.compile(rf"[.,\p{{Ps}}\p{{Pe}}\p{{Pd}}\p{{Sc}}{QUOTES}[\p{{Terminal_Punctuation}}--[:;?!]]]", regex.V1)
_SPACED = rf"[[{LETTER}\p{{M}}]--[{ANY_UNSPACED}]]"
_TERMINAL = ":;?!"
_TAGS = {"]": r"\[(\p{L}[\w-]{0,40})\]", ">": r"<(\p{L}[\w-]{0,40})>"}


def _between_letters(corpus: Evidence, mark: str) -> Counter[tuple[str, str]]:
    """What stands before and after the mark, wherever it has a letter on each side."""
    text, found = corpus.text, Counter[tuple[str, str]]()
    for match in regex.finditer(rf"{regex.escape(mark)}(?={_SPACED})(?<={_SPACED}.)", text, flags=regex.V1):
        before, after = text[max(0, match.start() - 60) : match.start()], text[match.end() : match.end() + 60]
        found[before.rsplit(None, 1)[-1], after.split(None, 1)[0]] += 1
    return found


def _shares(corpus: Evidence, mark: str, sides: Counter[tuple[str, str]]) -> tuple[float, float]:
    """How often the mark only glues two words together, and how often the word that it makes recurs."""
    glue = recurring = 0
    edges = f"{corpus.marks}'"
    for (left, right), count in sides.items():
        apart = all(key_of(part).strip(edges) in corpus.words for part in (left, right))
        glue += count * (apart or (left[-1].islower() and right[0].isupper()))
        recurring += count * (corpus.words.get(key_of(f"{left}{mark}{right}").strip(edges), 0) > 1)
    return glue / sides.total(), recurring / sides.total()


def _ends_words_alone(corpus: Evidence, mark: str) -> bool:
    """Whether a mark ends many words, and nothing that it could close starts them."""
    if mark not in '/\\"”″^~=' or corpus.present[mark] < max(20, corpus.size / 50):
        return False
    ends = len(regex.findall(rf"{regex.escape(mark)}(?<={_SPACED}.)", corpus.text, flags=regex.V1))
    starts = len(regex.findall(rf"[“„{regex.escape(mark)}](?<!{_SPACED}.)(?={_SPACED})", corpus.text, flags=regex.V1))
    return ends >= 0.8 * corpus.present[mark] and starts < ends / 5


def _has_tags(corpus: Evidence) -> bool:
    """Brackets that mostly hold the corpus' ordinary words are an editor's."""
    patterns = (pattern for bracket, pattern in _TAGS.items() if corpus.present[bracket])
    tags = Counter(word.lower() for pattern in patterns for word in regex.findall(pattern, corpus.text))
    return sum(count for word, count in tags.items() if corpus.words.get(word, 0) > 2 * count) <= tags.total() / 2


def learn(corpus: Evidence) -> dict[str, Any]:
    """The fields of `Spelling` that are about these marks."""
    found: dict[str, Any] = {"inside": MID_LETTER, "at_start": "", "at_end": "", "tags": _has_tags(corpus)}
    frequent = max(10, corpus.size / 300)
    for mark in corpus.marks:
        fewest = 3 if mark in MID_LETTER else frequent  # With fewer, the evidence could change nothing.
        if corpus.present[mark] < fewest or _NEVER.match(mark):
            continue
        count = (sides := _between_letters(corpus, mark)).total()
        glue, recurring = _shares(corpus, mark, sides) if count >= fewest else (0, 0)
        unlike_a_stop = mark not in _TERMINAL or count >= corpus.present[mark] / 2
        if (count >= frequent and recurring >= 0.3 and glue < 0.5 and unlike_a_stop) or _ends_words_alone(corpus, mark):
            found["inside"] += mark * (mark not in MID_LETTER)
            found["at_start"] += mark * (mark not in _TERMINAL)
            found["at_end"] += mark
        elif glue >= 0.5:
            found["inside"] = found["inside"].replace(mark, "")
    return found
