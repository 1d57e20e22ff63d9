"""Finding words in scripts that put no spaces between them: by ICU's dictionaries, or else character by character."""

from collections.abc import Iterable, Sequence
from functools import cache

import regex
lazy from icu4py.breakers import WordBreaker

from lrlm_core.text.characters import LETTER, UNSPACED, ZERO_WIDTH_SPACE, script_class
from lrlm_core.text.evidence import Evidence

_CHARACTER = regex.compile(r".(?:\p{ccc=9}\p{L}|\p{M})*+")  # A letter with its marks, and any that a virama stacks.
_SAMPLE = 200_000  # Characters.
# For each run of letters, where a corpus is not segmented already. A compound may count as two, and a corpus that
# marks its words with zero-width spaces is trusted further.
_MOST_WORDS, _MOST_MARKED_WORDS, _MOST_CHARACTERS = 1.5, 2.5, 5


@cache
def _run_of(script: str) -> regex.Pattern[str]:
    return regex.compile(
        rf"[[{script_class(script)}]&&[{LETTER}]][[[{script_class(script)}]&&[{LETTER}]]\p{{M}}]*+", regex.V1
    )


def _spaced(runs: Iterable[str], script: str) -> list[str]:
    if not UNSPACED[script]:
        return [" ".join(_CHARACTER.findall(run)) for run in runs]
    return regex.sub(r" (?=\p{M})", "", " ".join(WordBreaker("\n".join(runs), "und"))).split(" \n ")


def learn(corpus: Evidence) -> tuple[str, ...]:
    """The scripts whose runs of letters hold several words each."""
    letters, unspaced = "".join(corpus.present), []
    for script in UNSPACED if max(letters, default="") >= "\u0e00" else ():
        own = "".join(_run_of(script).findall(" ".join(letters)))
        if own and (first := _run_of(script).search(corpus.text)):
            runs = _run_of(script).findall(corpus.text, first.start(), first.start() + _SAMPLE)
            pieces = sum(spaced.count(" ") + 1 for spaced in _spaced(runs, script))
            most_words = _MOST_MARKED_WORDS if corpus.present[ZERO_WIDTH_SPACE] else _MOST_WORDS
            if pieces > len(runs) * (most_words if UNSPACED[script] else _MOST_CHARACTERS):
                unspaced.append(script)
    return tuple(unspaced)


def segment(text: str, scripts: Sequence[str]) -> str:
    for script in scripts:
        between, runs = _run_of(script).split(text), _run_of(script).findall(text)
        distinct = list(dict.fromkeys(runs))
        spaced = dict(zip(distinct, _spaced(distinct, script) if runs else (), strict=True))
        text = "".join(f"{other} {spaced[run]} " for other, run in zip(between, runs, strict=False)) + between[-1]
    return text
