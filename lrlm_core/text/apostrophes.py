"""Telling an apostrophe that is a letter, as in Hausa 'yan or K'iche' ja', from a quotation mark.

Inside a word it is always a letter. At an edge the corpus is the evidence: quotation marks come in pairs, and letters
recur in the same words, and beside the same letters.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, groupby
from typing import Any, NamedTuple

import regex

from lrlm_core.text.characters import IN_WORD, MODIFIERS, QUOTES, places_of
from lrlm_core.text.evidence import Evidence, key_of
from lrlm_core.text.preparation import ANY, Spelling

_ALL = QUOTES + MODIFIERS
_PLAIN = rf"[[{IN_WORD}]--[{MODIFIERS}]]"
# A whole run of apostrophes that is not between two letters.
_AT_EDGE = regex.compile(rf"(?<![{_ALL}])(?:(?<!{_PLAIN})[{_ALL}]++|[{_ALL}]++(?!{_PLAIN}))", regex.V1)
_WORD = rf"{_PLAIN}{{1,60}}(?:[{_ALL}-]{_PLAIN}{{1,60}}){{0,9}}"
_WORD_AFTER, _WORD_BEFORE = regex.compile(_WORD, regex.V1), regex.compile(_WORD, regex.V1 | regex.REVERSE)
_INSIDE = regex.compile(rf"'(?<={_PLAIN}.)(?={_PLAIN})", regex.V1)
_LONGEST_QUOTE = 600  # In characters.
_MOST_QUOTES = 0.08  # For each word. No prose quotes so often.
_MOST_ROUNDS = 8
_LEAST_SHARE = 0.05  # Of a word's occurrences. One that has the mark less often was only quoted.


class Mark(NamedTuple):
    place: int
    opens: bool  # Whether it stands where an opening quotation mark would.
    word: str  # The key of the word with its mark, or nothing if no word touches it.
    shape: str

    @property
    def neighbour(self) -> str:
        return self.word[1] if self.opens else self.word[-2]


def _marks_of(text: str, match: Any) -> Iterator[Mark]:
    """Of a run, only the one that touches the word can be a letter. Any others count as one quotation mark."""
    start, end = match.span()
    if word := _WORD_AFTER.match(text, end):
        if end - start > 1:
            yield Mark(start, True, "", text[start])
        if word[0] not in ("n", "N"):  # The Afrikaans article is a word of its own.
            yield Mark(end - 1, True, "" if word[0].isdigit() else f"'{key_of(word[0])}", text[end - 1])
    elif word := _WORD_BEFORE.match(text, max(0, start - 200), start):
        yield Mark(start, False, "" if word[0].isdigit() else f"{key_of(word[0])}'", text[start])
        if end - start > 1:
            yield Mark(end - 1, False, "", text[end - 1])
    else:
        yield Mark(start, not text[start - 1 : start].strip() and bool(text[end : end + 1].strip()), "", text[start])


def _lines_of_marks(text: str, present: Counter[str]) -> list[list[Mark]]:
    """The marks at the edges of words, for each line that has any."""
    lines: list[list[Mark]] = []
    done = 0
    for place in sorted(place for shape in _ALL if present[shape] for place in places_of(shape, text)):
        if match := _AT_EDGE.match(text, place):
            if not lines or text.find("\n", done, place) >= 0:
                lines.append([])
            lines[-1] += _marks_of(text, match)
            done = place
    return lines


def _unpaired(marks: Sequence[Mark]) -> list[Mark]:
    """Those that are left once each closing mark has taken the nearest opening one."""
    waiting: list[Mark] = []
    left = []
    for mark in marks:
        if mark.opens:
            waiting.append(mark)
        elif waiting and mark.place - waiting[-1].place <= _LONGEST_QUOTE:
            waiting.pop()
        else:
            left.append(mark)
    return left + waiting


def _one_spelling(present: Counter[str]) -> dict[str, str]:
    """A modifier letter if the corpus mostly types one, and otherwise the ASCII apostrophe."""
    counts = {"'": sum(present[mark] for mark in QUOTES)} | {mark: present[mark] for mark in MODIFIERS}
    commonest = max(counts, key=counts.__getitem__)
    common = [mark for mark in MODIFIERS if counts[mark] > 0.1 * sum(counts.values())]
    return {
        "apostrophe": commonest,
        "distinct": "".join(mark for mark in common if mark != commonest and len(common) > 1),
    }


def _neighbours(letters: Counter[str], marks: Sequence[Mark], corpus: Evidence, end: int) -> str:
    """The letters beside which a mark is a letter: where it is frequent, is in several words, and is seldom a quote."""
    beside = Counter(word[end] for word in corpus.sample)
    scale = corpus.size / len(corpus.sample)
    chosen = []
    for neighbour, own in groupby(sorted(marks, key=lambda mark: mark.neighbour), lambda mark: mark.neighbour):
        keys = [mark.word for mark in own]
        sure = {key for key in keys if key in letters}
        count = sum(letters[key] for key in sure)
        if count >= len(keys) / 3 and count >= scale * beside[neighbour] * (0.01 if len(sure) > 2 else 0.1):
            chosen.append(neighbour)
    widespread = len(chosen) > 3 and sum(beside[neighbour] for neighbour in chosen) > 0.8 * beside.total()
    return ANY if widespread else "".join(chosen)


def _recurring(marks: Sequence[Mark], alone: Counter[str], corpus: Evidence) -> Counter[str]:
    """Among the marks on one side of words: the count of each word whose mark is a letter."""
    counts = Counter(mark.word for mark in marks)

    def is_usual(key: str) -> bool:
        return counts[key] >= _LEAST_SHARE * corpus.words.get(key.strip("'"), 0)

    def recurs(key: str) -> bool:
        never_bare = counts[key] >= corpus.words.get(key.strip("'"), 0)
        return alone[key] >= max(2 if never_bare else 3, counts[key] / 3) and is_usual(key)

    letters = {key for key in counts if alone[key] > 1 and recurs(key)}
    # A mark or two without a partner may be slips, unless the remaining marks on this side mostly have none.
    rest = [key for key in counts if key not in letters]
    unpaired = sum(alone[key] for key in rest) / max(1, sum(counts[key] for key in rest))
    if unpaired >= 0.5:
        letters.update(key for key in rest if alone[key] and (unpaired >= 0.9 or is_usual(key)))
    return Counter({key: counts[key] for key in letters})


def learn(corpus: Evidence) -> dict[str, Any]:
    """The fields of `Spelling` that are about apostrophes."""
    if not any(corpus.present[mark] for mark in _ALL):
        return {}
    lines, letters = _lines_of_marks(corpus.text, corpus.present), Counter[str]()
    starts, ends = (
        [mark for line in lines for mark in line if mark.word and mark.opens == side] for side in (True, False)
    )
    # Where words both start and end in the letter, many pair up by chance. Each round takes known ones out of pairs.
    if (fewer := min(len(starts), len(ends))) >= 50 and fewer > _MOST_QUOTES * corpus.size:
        letters.update(mark.word for mark in (*starts, *ends))
    for _ in range(_MOST_ROUNDS if starts or ends else 0):
        alone = Counter[str]()
        for line in lines:
            is_letter = [mark.shape in MODIFIERS or mark.word in letters for mark in line]
            rest = [mark for mark, known in zip(line, is_letter, strict=True) if not known]
            alone.update(mark.word for mark in (*compress(line, is_letter), *_unpaired(rest)))
        found = _recurring(starts, alone, corpus) + _recurring(ends, alone, corpus)
        if found.keys() <= letters.keys():
            break
        letters |= found
    shapes = Counter(mark.shape for mark in (*starts, *ends) if mark.word in letters)
    return _one_spelling(corpus.present) | {
        "marked_words": tuple(sorted(letters)),
        "before": _neighbours(letters, starts, corpus, 0) if any(key[0] == "'" for key in letters) else "",
        "after": _neighbours(letters, ends, corpus, -1) if any(key[-1] == "'" for key in letters) else "",
        "shapes": "".join(sorted(shape for shape, count in shapes.items() if count >= _LEAST_SHARE * shapes.total())),
    }


class Apostrophes:
    """Applies what was learned. It looks at one line at a time, so a line alone comes out as it does in its corpus."""

    def __init__(self, spelling: Spelling) -> None:
        self._spelling = spelling
        self._always = "'" in spelling.at_start
        # Until a word is complete, a letter is held as a modifier, which no rule takes for punctuation.
        folded = [mark for mark in MODIFIERS if mark not in spelling.distinct] or [MODIFIERS[0]]
        self._held = spelling.apostrophe if spelling.apostrophe in MODIFIERS else folded[0]

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self._spelling.marked_words)

    def _is_likely(self, mark: Mark) -> bool:
        neighbours = self._spelling.before if mark.opens else self._spelling.after
        return bool(mark.word) and (mark.word in self._known or neighbours == ANY or mark.neighbour in neighbours)

    def _letters(self, marks: list[Mark]) -> set[Mark]:
        """A quotation mark that lacks its partner takes the nearest mark that may be one."""
        if self._always:
            return {mark for mark in marks if mark.word}
        letters = set(filter(self._is_likely, marks))
        doubled = {mark.place + (1 if mark.opens else -1) for mark in marks if not mark.word}
        letters -= {mark for mark in letters if mark.place in doubled and mark.word not in self._known}
        doubtful = [
            mark
            for mark in marks
            if mark in letters and (mark.word not in self._known or mark.shape not in self._spelling.shapes)
        ]
        for quote in _unpaired([mark for mark in marks if mark not in letters]) if doubtful else ():
            start = bisect(doubtful, quote)
            nearest = doubtful[start : start + 50] if quote.opens else doubtful[max(0, start - 50) : start][::-1]
            partner = next((mark for mark in nearest if mark.opens != quote.opens and mark in letters), None)
            if partner and abs(partner.place - quote.place) <= _LONGEST_QUOTE:
                letters.remove(partner)
        return letters

    def mark(self, text: str, present: Counter[str]) -> str:
        """Hold each letter as a modifier, and leave every other apostrophe as '."""
        if not any(present[mark] for mark in _ALL):
            return text
        pieces: list[str] = []
        done = 0
        for line in _lines_of_marks(text, present):
            letters = self._letters([mark for mark in line if mark.shape not in MODIFIERS])
            for mark in line:
                if mark in letters or (not mark.word and mark.shape in MODIFIERS):
                    pieces += text[done : mark.place], self._held if mark.word else "'"
                    done = mark.place + 1
        text = "".join([*pieces, text[done:]])
        for shape in QUOTES[1:]:
            text = text.replace(shape, "'") if present[shape] else text
        return text if self._spelling.apostrophe == "'" else _INSIDE.sub(self._held, text)

    def spell(self, words: str) -> str:
        """Give the letters that were held their one spelling."""
        for mark in MODIFIERS:
            words = words if mark in self._spelling.distinct else words.replace(mark, self._spelling.apostrophe)
        return words
