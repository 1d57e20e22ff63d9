"""Leaving out the sentences that a recogniser's or a keyboard's letters cannot spell."""

import json
import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from lrlm_core._support.arrays import Mask
from lrlm_core._support.files import StrPath
from lrlm_core.errors import LrlmError
from lrlm_core.text import reading
from lrlm_core.text.characters import MODIFIERS, QUOTES
from lrlm_core.text.findings import tally
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.words import is_word


def is_tag(token: str) -> bool:
    return len(token) > 2 and token[0] + token[-1] in ("<>", "[]")


def from_json(path: StrPath, text: str, language: str | None) -> Any:
    """The labels of a vocab.json, as it has them."""
    try:
        labels: Any = json.loads(text)
    except ValueError as error:
        raise LrlmError(f"{path} is not valid JSON: {error}") from None
    if isinstance(labels, dict) and labels and all(isinstance(own, dict) for own in labels.values()):  # As in MMS.
        if len(labels) > 1 and language not in labels:
            raise LrlmError(
                f"{path} has the letters of {len(labels)} languages; choose one by its code with --language"
            )
        labels = labels.get(language) or next(iter(labels.values()))
    return labels


def read(path: StrPath, language: str | None = None) -> set[str]:
    """From a wav2vec2 vocab.json, or from letters with spaces, commas or line ends between them, or nothing."""
    text = reading.read_file(path).text
    if text.lstrip().startswith(("{", '["')):
        entries = [label for label in from_json(path, text, language) if isinstance(label, str) and label != "|"]
    else:
        lines = (line for line in reading.lines_of(text) if not line.startswith("# "))
        entries = [entry.strip(",") for line in lines for entry in line.split()]
    spelt = " ".join(entry for entry in entries if not is_tag(entry))
    letters = set(unicodedata.normalize("NFC", spelt) + " ".join(spelt.split())) - {" "}
    if not any(map(str.isalpha, letters)):
        raise LrlmError(f"{path} lists no letters")
    if not any(map(str.islower, letters)):  # A recogniser's capitals stand for letters of either case.
        letters |= set("".join(letters).lower())
    return letters | (set(QUOTES + MODIFIERS) if letters.intersection(QUOTES + MODIFIERS) else set())


def spellable(tokens: Tokens, letters: set[str], ignores_punctuation: bool) -> tuple[Mask, Counter[str]]:
    """The sentences that the letters can spell, and for each other character the number of sentences that have it."""
    words_with: dict[str, list[int]] = {}
    for index, word in enumerate(tokens.words):
        if not (letters.issuperset(word) or is_tag(word) or (ignores_punctuation and not is_word(word))):
            for character in set(word) - letters:
                if not letters.issuperset(unicodedata.normalize("NFD", character)):  # Accents may be labels too.
                    words_with.setdefault(character, []).append(index)
    lacking = np.zeros(len(tokens.lexicon), bool)
    lacking[[index for indices in words_with.values() for index in indices]] = True
    places = np.flatnonzero(lacking[tokens.ids])
    sentences_with: dict[int, list[int]] = {}
    for index, sentence in zip(
        tokens.ids[places].tolist(), (np.searchsorted(tokens.offsets, places, "right") - 1).tolist(), strict=True
    ):
        sentences_with.setdefault(index, []).append(sentence)
    kept, costs = np.ones(len(tokens), bool), Counter[str]()
    for character, indices in sorted(words_with.items()):
        lost = list({sentence for index in indices for sentence in sentences_with.get(index, ())})
        kept[lost], costs[character] = False, len(lost)
    return kept, +costs


def keep_spellable(tokens: Tokens, letters: set[str], ignores_punctuation: bool) -> tuple[Tokens, int, Counter[str]]:
    """The sentences that stay, how many were left out, and how many each character cost."""
    kept, costs = spellable(tokens, letters, ignores_punctuation)
    if not kept.any():
        raise LrlmError(f"the alphabet can spell no sentence of the text; it lacks {tally(costs)}")
    return tokens.select(kept), int((~kept).sum()), costs
