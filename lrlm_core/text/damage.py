"""Signs that text was damaged on its way into a corpus. They are reported, and nothing is changed for them."""

from collections.abc import Iterator

import numpy as np
import regex

from lrlm_core.text.findings import Finding
from lrlm_core.text.raw import Prepared

_LONG_SENTENCE, _LONG_WORD, _SHOWN = 150, 45, 50
_BROKEN = regex.compile(r"-[ \n](?<=(\p{L}{2,40})-.)(\p{Ll}{2,40})", regex.DOTALL)
_SIGNS = {
    "letters lost or garbled by a wrong encoding": r"\ufffd|Ã[\x80-\xbf]|â€|[\x80-\x9f]|\p{Co}",
    "HTML tags or entities": r"</?(?:[pabi]|br|div|span|t[dr]|li|h\d)\b[^<>]{0,200}>|&#?\w{2,8};",
    "sentences glued together": r"[.!?](?<=\p{Ll}{2}.)\p{Lu}\p{Ll}",
    "marks of an earlier subword split": r"@@ |▁",
}


def _broken_words(prepared: Prepared) -> Iterator[str]:
    """Those whose hyphen ended a line, and that the corpus has in one piece. Unwrapping leaves a space there."""
    text = "\n".join(prepared.raw)
    halves = _BROKEN.findall(text) if "-\n" in text or "- " in text else []
    known = set(prepared.tokens.words) if halves else ()
    return (f"{first}- {second}" for first, second in halves if f"{first}{second}".lower() in known)


def inspect(prepared: Prepared) -> dict[str, Finding]:
    """For each sign, the lines or the words that show it."""
    found: dict[str, Finding] = {}
    for sign, pattern in _SIGNS.items():
        for match in filter(None, map(regex.compile(pattern).search, prepared.raw)):
            excerpt = match.string[max(0, match.start() - _SHOWN) : match.end() + _SHOWN]
            found.setdefault(sign, Finding()).add(excerpt)
    tokens = prepared.tokens
    for word in _broken_words(prepared):
        found.setdefault("words broken at a line end", Finding()).add(word)
    is_long = np.array([len(word) > _LONG_WORD for word in tokens.words])
    for index in tokens.ids[is_long[tokens.ids]].tolist():
        found.setdefault(f"words of over {_LONG_WORD} characters", Finding()).add(tokens.words[index])
    for index in np.flatnonzero(tokens.lengths > _LONG_SENTENCE):
        found.setdefault(f"sentences of over {_LONG_SENTENCE} tokens", Finding()).add(
            " ".join(tokens.words[word] for word in tokens.ids[tokens.offsets[index] :][:_SHOWN].tolist())
        )
    return found
