"""What a smoothing method takes and gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from lrlm_core._support.arrays import Floats, Ids
from lrlm_core.ngram import _estimation, _search
from lrlm_core.ngram.counts import CountLevel
from lrlm_core.text.tokens import BOS, EOS
from lrlm_core.text.vocabulary import Encoded


@dataclass
class Evidence:
    levels: list[CountLevel]  # An order's counts are freed once its estimate has been used.
    valid: Encoded | None = None
    notes: list[str] = field(default_factory=list)  # What the user should know of how the method fared.
    fitted: list[list[float]] | None = None  # What a method fitted on validation text, now or for an earlier model.
    min_counts: Sequence[int] = (1,)  # A cut-off for each order; the last serves the orders above it.

    @property
    def has_cut_offs(self) -> bool:
        return max(self.min_counts) > 1

    @property
    def outcomes(self) -> int:
        """The words that can be predicted: all but BOS."""
        return len(self.levels[0].words) - 1

    def validation_paths(self) -> Iterator[tuple[Ids, Ids]]:
        """For each order, the context and the n-gram of each validation token that counts; -1 where unseen."""
        assert self.valid is not None
        ids, _, scored = self.valid
        nodes, first = ids, np.roll(ids == EOS, 1)
        yield np.zeros(scored.sum(), np.int32), ids[scored]
        for index, level in enumerate(self.levels[1:]):
            contexts = np.where(first, -1 if index else BOS, np.roll(nodes, 1))
            nodes = _search.children(level.starts, level.words, contexts, ids)
            yield contexts[scored], nodes[scored]


class Estimate(NamedTuple):
    """One order of a model.

    interpolate: p(w | h) = shares[hw] + left[h] * p(w | shorter h). Below the unigrams lies the uniform distribution.
    back off: p(w | h) = shares[hw] if hw was seen; the other words divide the rest as the order below does.
    as given: the score of a seen n-gram is its share, and backing off costs nothing.
    """

    counts: Ids  # What cut-offs apply to.
    shares: Floats
    left: Floats
    rule: Literal["interpolate", "back off", "as given"] = "interpolate"


def discounted(
    level: CountLevel, counts: Ids, discounts: Sequence[float], extra: float | Floats = 0.0, in_place: bool = False
) -> Estimate:
    """shares = (c - D(c)) / (total + extra), where `discounts` lists D(1), D(2), ... and the last serves the rest.

    `in_place` writes the shares over the counts, in single precision. That is too little for backing off and for
    cut-offs, which divide by what a sum of probabilities lacks of one.
    """
    extras = np.broadcast_to(np.asarray(extra, np.float64), len(level.starts) - 1)
    table, shares = np.array([0.0, *discounts]), counts.view(np.float32) if in_place else np.empty(len(counts))
    left = np.empty(len(extras), shares.dtype)
    level.for_contexts(
        lambda starts, span: _estimation.discount(starts, counts, table, extras[span], shares, left[span])
    )
    return Estimate(counts, shares, left)


def totals(level: CountLevel) -> Floats:
    """The count of each context."""
    return _estimation.context_sums(level.starts, level.counts)


def opening_with(evidence: Evidence, index: int, at_start: Estimate, elsewhere: Estimate) -> Estimate:
    """`elsewhere`, changed in place to be `at_start` in contexts that begin a sentence."""
    if index:
        grams, contexts = evidence.levels[index].initial, evidence.levels[index - 1].initial
        elsewhere.shares[grams], elsewhere.left[contexts] = at_start.shares[grams], at_start.left[contexts]
    return elsewhere


def only_longest(evidence: Evidence, index: int, estimate: Estimate) -> Estimate:
    """Pass an order over, except where it is the longest there is: at the top, and at the start of a sentence."""
    if index == len(evidence.levels) - 1:
        return estimate
    passed_over = estimate._replace(shares=np.zeros_like(estimate.shares), left=np.ones_like(estimate.left))
    return opening_with(evidence, index, estimate, passed_over)
