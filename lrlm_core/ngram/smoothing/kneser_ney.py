"""Absolute discounting, and Kneser-Ney smoothing, which applies it to continuation counts."""

from collections.abc import Iterator

from lrlm_core._support.arrays import Ids
from lrlm_core.ngram.counts import counts_of_counts, to_continuation_counts
from lrlm_core.ngram.smoothing.base import Estimate, Evidence, discounted

FALLBACK = [0.5, 1.0, 1.5]


def absolute(evidence: Evidence, discount: float = 0.75) -> Iterator[Estimate]:
    for level in evidence.levels:
        yield discounted(level, level.counts, [discount])


def estimate_discounts(counts: Ids, modified: bool) -> list[float] | None:
    """One discount, or D1, D2 and D3+, from the counts of counts; None if there are too few to give sound ones."""
    n = counts_of_counts(counts, 4)
    if not all(n[1:4] if modified else n[1:3]):
        return None
    y = n[1] / (n[1] + 2 * n[2])
    discounts = [r - (r + 1) * y * n[r + 1] / n[r] for r in (1, 2, 3)] if modified else [y]
    return discounts if min(discounts) > 0 else None


def kneser_ney(evidence: Evidence, *, modified: bool, backs_off: bool = False) -> Iterator[Estimate]:
    for index, level in enumerate(evidence.levels):
        counts = to_continuation_counts(evidence.levels, index)
        discounts = estimate_discounts(counts, modified)
        if backs_off and discounts and discounts[-1] >= len(discounts):  # A seen n-gram would be left with nothing.
            discounts = None
        if discounts is None:
            discounts = FALLBACK if modified else FALLBACK[:1]
            if len(counts):
                evidence.notes.append(
                    f"order {index + 1}: its counts give no sound discounts, so they fall back to {discounts}"
                )
        estimate = discounted(level, counts, discounts, in_place=not (backs_off or evidence.has_cut_offs))
        yield estimate._replace(rule="back off") if backs_off and index else estimate
