"""Splitting a corpus into an evaluation set and folds (thesis 3.2)."""

import heapq
from dataclasses import dataclass

import numpy as np

from lrlm_core._support.arrays import Floats, Ints, Mask
from lrlm_core.errors import LrlmError

# Parts. The folds are numbered from 0, and so is the training text of a fixed split.
EVALUATION, VALIDATION, UNASSIGNED = -1, -2, 0

_ENOUGH_DOCUMENTS, _EVALUATED_DOCUMENTS = 40, 10
_MOST_EVALUATED, _MOST_VALIDATED = 100_000, 40_000  # Words, in a holdout split.


@dataclass(frozen=True)
class Split:
    """The sentences that a study uses: shuffled or, in a fixed split, in their own order."""

    sentences: Ints  # Their positions in the corpus.
    parts: Ints
    groups: Ints  # What was shuffled, and what the bootstrap resamples: each sentence, or its document.

    @property
    def is_fixed(self) -> bool:
        """Whether there is one round and no folds: the parts were given, or held out."""
        return VALIDATION in self.parts

    @property
    def development(self) -> Ints:
        """All that a final model may be trained on."""
        return np.flatnonzero(self.parts >= 0)

    @property
    def evaluation(self) -> Ints:
        return np.flatnonzero(self.parts == EVALUATION)

    def round(self, number: int) -> tuple[Ints, Ints, Ints]:
        """Training, validation and test sentences. Round k, from 1, tests on fold k and validates on the next."""
        if self.is_fixed:
            return self.development, np.flatnonzero(self.parts == VALIDATION), self.evaluation
        test, valid = self.parts == number - 1, self.parts == number % (self.parts.max() + 1)
        return np.flatnonzero(~test & ~valid & (self.parts != EVALUATION)), np.flatnonzero(valid), np.flatnonzero(test)


def leading(sentences: Ints, fraction: float) -> Ints:
    """A share of shuffled sentences; a smaller share is always part of a larger one."""
    return sentences[: max(1, round(fraction * len(sentences)))]


def precedence(given_parts: Ints) -> Ints:
    """The sentences in the order in which copies count as first: fixed test text, validation text, the rest."""
    return np.lexsort((given_parts != VALIDATION, given_parts != EVALUATION))


def effective_count(groups: Ints, sizes: Ints | Floats) -> float:
    """How many groups of equal size would say as much as these (Kish 1965)."""
    totals = np.bincount(groups, sizes)
    return float(totals.sum() ** 2 / max((totals**2).sum(), 1))


def suits_documents(documents: Ints, words: Ints, given_parts: Ints) -> bool:
    """Whether a split by document leaves enough of them in each part for an interval."""
    needed = {UNASSIGNED: _ENOUGH_DOCUMENTS, EVALUATION: _EVALUATED_DOCUMENTS}
    parts = ((given_parts == part, fewest) for part, fewest in needed.items())
    return all(effective_count(documents[own], words[own]) >= fewest for own, fewest in parts if own.any())


def _holdout_shares(groups: Ints, words: Ints, folds: int, evaluation_share: float) -> dict[int, float]:
    """No more is held out than a figure needs."""
    least = min(_EVALUATED_DOCUMENTS / max(effective_count(groups, words), 1), 2 * evaluation_share)
    total = max(int(words.sum()), 1)
    evaluation = max(min(evaluation_share, _MOST_EVALUATED / total), least)
    validation = min((1 - evaluation_share) / folds, _MOST_VALIDATED / total)
    return {UNASSIGNED: max(1 - evaluation - validation, validation), VALIDATION: validation, EVALUATION: evaluation}


def _deal(sizes: Ints, shares: dict[int, float]) -> Ints:
    """Give each group in turn to the part that is furthest from its share."""
    fills = sorted((0.0, part) for part in shares)
    parts = []
    for size in sizes.tolist():
        fill, part = fills[0]
        parts.append(part)
        heapq.heapreplace(fills, (fill + size / shares[part], part))
    return np.array(parts, int)


def split(
    groups: Ints,
    firsts: Ints,
    words: Ints,
    fixed_test: Mask,
    *,
    folds: int,
    evaluation_share: float,
    keep_repeats: bool,
    max_words: int | None,
    seed: int,
    leaders: Ints | None = None,
    holdout: bool = False,
) -> Split:
    """The arrays have an entry for each sentence. Each goes where its leader goes: its first copy, or near-copy.

    A fixed test set is the evaluation set, whole; other sentences that repeat it are always dropped.
    """
    leaders = firsts if leaders is None else leaders
    place = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    usable = ~fixed_test[leaders] & (keep_repeats | (firsts == np.arange(len(firsts))))
    pool = np.flatnonzero(usable)
    pool = pool[np.argsort(place[leaders[pool]], kind="stable")]
    if max_words:
        pool = pool[np.cumsum(words[pool]) <= max_words]
    shares = dict.fromkeys(range(folds), (1 - evaluation_share) / folds) | {EVALUATION: evaluation_share}
    if holdout:
        shares = _holdout_shares(groups[leaders[pool]], words[pool], folds, evaluation_share)
    if fixed_test.any():
        del shares[EVALUATION]
    _, which, sizes = np.unique(place[leaders[pool]], return_inverse=True, return_counts=True)
    if len(sizes) < len(shares):
        advice = "documents; set `split_by: sentence` for it" if len(pool) > len(sizes) else "sentences; add text"
        wanted = "training text, validation text" if holdout else f"{folds} folds"
        raise LrlmError(f"{wanted} and an evaluation set cannot be made of {len(sizes)} distinct {advice}")
    sentences = np.concatenate((pool, np.flatnonzero(fixed_test)))
    parts = np.concatenate((_deal(sizes, shares)[which], np.full(fixed_test.sum(), EVALUATION)))
    return Split(sentences, parts, groups[leaders[sentences]])


def fixed(
    groups: Ints,
    firsts: Ints,
    leaders: Ints,
    words: Ints,
    given_parts: Ints,
    keep_repeats: bool,
    max_words: int | None,
    seed: int,
) -> Split:
    """A split that was given. The test text stays whole, and a sentence that two parts share goes to the later."""
    is_first = firsts == np.arange(len(firsts))
    kept = (given_parts[leaders] == given_parts) & (keep_repeats | is_first | (given_parts != UNASSIGNED))
    if max_words:
        pool = np.flatnonzero(kept & (given_parts == UNASSIGNED))
        pool = pool[np.argsort(np.random.default_rng(seed).permutation(groups.max() + 1)[groups[pool]], kind="stable")]
        kept[pool[np.cumsum(words[pool]) > max_words]] = False
    for part, name in ((UNASSIGNED, "training"), (VALIDATION, "validation")):
        if not kept[given_parts == part].any():
            raise LrlmError(f"no {name} text is left once the sentences of the other parts are taken out of it")
    return Split(np.flatnonzero(kept), given_parts[kept], groups[leaders[kept]])
