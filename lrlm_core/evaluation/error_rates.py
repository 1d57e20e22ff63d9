"""Word error rates."""

from collections.abc import Mapping, Sequence

import numpy as np

from lrlm_core.errors import LrlmError


def edit_distance(hypothesis: Sequence[str], reference: Sequence[str]) -> int:
    from rapidfuzz.distance import Levenshtein

    numbers: dict[str, int] = {}  # Words would be compared by their hashes.
    return Levenshtein.distance(
        *([numbers.setdefault(word, len(numbers)) for word in words] for words in (hypothesis, reference))
    )


def error_rates(
    lists: Mapping[str, Sequence[str]], best: Mapping[str, str], references: Mapping[str, str]
) -> tuple[float, float, float]:
    """Of the chosen, the first and the closest hypotheses. An utterance with none has all its words wrong."""
    if missing := [utterance for utterance in lists if utterance not in references]:
        raise LrlmError(f"the references lack the utterance {missing[0]}")
    errors = np.zeros(3)
    for utterance, reference in references.items():
        distances = {text: edit_distance(text.split(), reference.split()) for text in lists.get(utterance, [""])}
        errors += distances[best.get(utterance, "")], next(iter(distances.values())), min(distances.values())
    chosen, first, oracle = (errors / max(1, sum(len(words.split()) for words in references.values()))).tolist()
    return chosen, first, oracle
