"""Deciding once how a corpus is written, and saying what was decided."""

from collections import Counter
from collections.abc import Callable, Iterator

from lrlm_core.text import apostrophes, languages, marks, segmenting
from lrlm_core.text.characters import MODIFIERS, QUOTES, UNSPACED
from lrlm_core.text.evidence import Evidence
from lrlm_core.text.preparation import ANY, Preparation, Spelling


def learn(corpus: Evidence, preparation: Preparation) -> Spelling:
    """`preparation.letters` takes the place of the evidence on which marks are letters."""
    found = apostrophes.learn(corpus) | marks.learn(corpus) | languages.rules_of(preparation.language)
    if preparation.letters is not None:
        given = {"'" if mark in QUOTES + MODIFIERS else mark for mark in preparation.letters if not mark.isspace()}
        letters = "".join(sorted(mark for mark in given if not mark.isalnum()))
        # A click is followed by the rest of its syllable, so a ! that ends a word is still an exclamation mark.
        found |= {"inside": letters.replace("'", ""), "at_start": letters, "at_end": letters.replace("!", "")}
        found |= {"marked_words": (), "before": "", "after": ""}
    return Spelling(**found, unspaced=segmenting.learn(corpus), capitals=has_capitals(corpus.present))


def has_capitals(present: Counter[str]) -> bool:
    """A text in a script that has none counts as having them, for the sake of any Latin names in it."""
    small = sum(count for letter, count in present.items() if letter.islower() and letter.title() != letter)
    return (
        sum(count for letter, count in present.items() if letter.isupper()) >= small / 1000
        or small < present.total() / 4
    )


def _beside(letters: str) -> str:
    return "any letter" if letters == ANY else ", ".join(letters)


def decisions(spelling: Spelling, words: dict[str, int]) -> Iterator[tuple[str, list[str]]]:
    """Each decision that made a difference, with the words that it gave, commonest first. `words` are prepared ones."""

    def having(mark: str, wanted: Callable[..., bool]) -> list[str]:
        return sorted(filter(wanted, [word for word in words if mark in word]), key=words.__getitem__, reverse=True)

    mark = spelling.apostrophe
    if spelling.marked_words or "'" in spelling.at_start:
        if starting := having(mark, lambda word: word[0] == mark and word != "'n" and len(word) > 1):
            where = f" before {_beside(spelling.before)}" if spelling.before else ""
            yield f"{mark} is a letter at the start of some words{where}", starting
        if ending := having(mark, lambda word: word[-1] == mark and len(word) > 1):
            where = f" after {_beside(spelling.after)}" if spelling.after else ""
            yield f"{mark} is a letter at the end of some words{where}", ending
    spelt = "\n".join(words)
    for other in sorted(set(spelling.inside + spelling.at_start + spelling.at_end) - {"'"}):
        if other in spelt and (found := having(other, lambda word, other=other: word.replace(other, "").isalpha())):
            yield (
                f"{other} is a letter {'in' if other in spelling.at_start + spelling.at_end else 'inside'} words",
                found,
            )
    if ("]" in spelt or ">" in spelt) and (tags := having("", lambda word: word[0] + word[-1] in ("[]", "<>"))):
        yield "tags are kept whole", tags
    for script in spelling.unspaced:
        unit = "words from ICU's dictionary" if UNSPACED[script] else "single characters"
        yield f"{script.replace('_', ' ')} script has no spaces between words here, so its tokens are {unit}", []
