"""Signs that text was damaged on its way into a corpus. They are reported, and nothing is changed for them."""

from collections.abc import Iterator

import numpy as np
import regex

from lrlm_core.text.raw import Finding, Prepared
from lrlm_core.text.tokens import Tokens

_LONG_SENTENCE, _LONG_WORD, _SHOWN = 150, 45, 50
_SIGNS = {
    "letters lost or garbled by a wrong encoding": r"\ufffd|Ã[\x80-\xbf]|â€|[\x80-\x9f]|\p{Co}",
    "HTML tags or entities": r"</?(?:[pabi]|br|div|span|t[dr]|li|h\d)\b[^<>]{0,200}>|&#?\w{2,8};",
    "sentences glued together": r"[.!?](?<=\p{Ll}{2}.)\p{Lu}\p{Ll}",
    "marks of an earlier subword split": r"@@ |▁",
}


def _hyphenated(tokens: Tokens) -> Iterator[bool]:
    """For each word, whether it has a hyphen and is commoner without it."""
    counts = dict(zip(tokens.words, tokens.counts.tolist(), strict=True))
    for word, count in counts.items():
        yield "-" in word[3:] and word[0].isalpha() and counts.get(word.replace("-", ""), 0) > count


def inspect(prepared: Prepared) -> dict[str, Finding]:
    """For each sign, the sentences that show it."""
    found: dict[str, Finding] = {}
    for sign, pattern in _SIGNS.items():
        for match in filter(None, map(regex.compile(pattern).search, prepared.raw)):
            excerpt = match.string[max(0, match.start() - _SHOWN) : match.end() + _SHOWN]
            found.setdefault(sign, Finding()).add(excerpt)
    tokens = prepared.tokens
    odd_words = {
        "words broken at a line end": np.fromiter(_hyphenated(tokens), bool),
        f"words of over {_LONG_WORD} characters": np.array([len(word) > _LONG_WORD for word in tokens.words]),
    }
    for sign, odd in odd_words.items():
        places = np.flatnonzero(odd[tokens.ids])
        for place in places[np.unique(np.searchsorted(tokens.offsets, places, "right"), return_index=True)[1]]:
            found.setdefault(sign, Finding()).add(tokens.words[tokens.ids[place]])
    for index in np.flatnonzero(tokens.lengths > _LONG_SENTENCE):
        found.setdefault(f"sentences of over {_LONG_SENTENCE} tokens", Finding()).add(prepared.raw[index])
    return found
