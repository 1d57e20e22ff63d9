"""What preparing a corpus decided, left out and dropped, for its summary and the study's report."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from lrlm_core.text import spelling
from lrlm_core.text.characters import named
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.tokens import MARKERS, Tokens
from lrlm_core.text.words import Detached

_EXAMPLES, _EXAMPLE_LENGTH, _MOST_LISTED = 3, 120, 15
_CLICKS = "!|/\\=≠ǂ#+^~"  # As keyboards without the letters type them, at the start of a word.


@dataclass
class Finding:
    """Lines or words of which one thing is true."""

    count: int = 0
    examples: list[str] = field(default_factory=list)

    def add(self, line: str) -> None:
        self.count += 1
        if len(self.examples) < _EXAMPLES:
            self.examples.append(line.strip()[:_EXAMPLE_LENGTH])


def tally(counts: Counter[str]) -> str:
    """As in `, (1,204)  . (900)`, commonest first."""
    listed = [f"{named(character)} ({count:,})" for character, count in counts.most_common(_MOST_LISTED)]
    rest = sum(count for _, count in counts.most_common()[_MOST_LISTED:])
    return "  ".join(listed + [f"others ({rest:,})"] * bool(rest))


@dataclass
class Findings:
    tokens: Tokens
    preparation: Preparation
    left_out: dict[str, Finding]
    detached: Detached
    removed: Counter[str]  # Invisible characters.

    def decisions(self) -> dict[str, Finding]:
        if not (learned := self.preparation.spelling):
            return {}
        first = len(MARKERS)
        counts = dict(zip(self.tokens.words[first:], self.tokens.counts[first:].tolist(), strict=True))
        return {
            decision: Finding(sum(map(counts.__getitem__, words or counts)), words[:_EXAMPLES])
            for decision, words in spelling.decisions(learned, counts)
        }

    def characters(self) -> dict[str, Counter[str]]:
        """Those that were taken from words, by where they stood."""
        inside, at_start, at_end = self.detached
        found = {"inside words": inside + self.removed, "beside words": at_start + at_end}
        return {where: counts for where, counts in found.items() if counts}

    def suggestion(self) -> str | None:
        """Marks that stand where punctuation seldom does."""
        inside, at_start, _ = self.detached
        least = max(1, len(self.tokens.ids) / 2000)
        marks = {mark for mark, count in at_start.items() if mark in _CLICKS and count >= least}
        symbols = (mark for mark in inside if unicodedata.category(mark) in ("Sm", "Sk") or mark in '!?;@"”')
        marks.update(mark for mark in symbols if inside[mark] >= max(3, least))
        if not marks:
            return None
        quoted = "".join(sorted(marks.union(self.preparation.letters or ""))).replace("'", "'\\''")
        return f"if {' '.join(sorted(marks))} are letters here, keep them with --letters '{quoted}'"

    def lines(self, brief: bool = False) -> Iterator[str]:
        """The summary. A `brief` one has only what may call for another option."""
        if not brief:
            counts = f"{len(self.tokens):,} sentences, {int(self.tokens.lengths.sum()):,} tokens"
            yield "; ".join([counts, *(f"left out {found.count:,} {why}" for why, found in self.left_out.items())])
        for decision, found in self.decisions().items():
            yield f"decided: {decision}" + (
                f" ({found.count:,} times: {', '.join(found.examples)})" if found.examples else ""
            )
        for where, dropped in {} if brief else self.characters().items():
            verb = "dropped" if self.preparation.punctuation == "strip" else "detached"
            yield f"{verb} from {where}: {tally(dropped)}"
        if suggestion := self.suggestion():
            yield f"note: {suggestion}"
