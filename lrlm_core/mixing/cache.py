"""A cache of the document so far, interpolated with any model (Kuhn and De Mori 1990).

For each length of context, from none up, the probability moves a share of the way to the token's relative frequency
after that context among the last tokens. The share depends on the length, and on how often it was seen.
In a long document, the same is first done with all of it so far, at fixed shares.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lrlm_core._support import chains
from lrlm_core._support.arrays import Floats, Ints, Mask
from lrlm_core.model import Passage, Scored

_RECENT = 1500  # Tokens.
_LENGTHS = 6  # Of context: 0 to 5.
_BUCKETS = 11  # One for each power of two of a context's count.
_PULL = 20
_DISTANT = 0, 0.004, 0.015, 0.025, 0.03, 0.03, 0.04, 0.12  # For each length of context in the whole document.


def usual_weights() -> Floats:
    """For a model that had no validation text."""
    return np.array([np.minimum(2.0 ** np.arange(_BUCKETS) / 3000, 0.03), *np.full((_LENGTHS - 1, _BUCKETS), 0.06)])


class _Seen(NamedTuple):
    """Of the tokens whose context of one length has occurred recently."""

    places: Ints
    buckets: Ints
    frequencies: Floats
    boundary_frequencies: Floats | None


def _recent_counts(kinds: Ints, reach: int, marked: Mask | None = None) -> tuple[Ints, Ints | None]:
    """For each place: how many of the recent places before it are of its kind, and how many of those are marked."""
    order = np.argsort(kinds, kind="stable")
    keys = kinds[order] * (len(kinds) + reach) + order
    oldest, counts = np.searchsorted(keys, keys - reach), np.empty((2, len(kinds)), np.int64)
    counts[0, order] = np.arange(len(kinds)) - oldest
    if marked is None:
        return counts[0], None
    before = np.concatenate(([0], np.cumsum(marked[order])))
    counts[1, order] = before[:-1] - before[oldest]
    return counts[0], counts[1]


def _numbered(first: Ints, second: Ints) -> Ints:
    """One number for each distinct pair."""
    return np.unique(first * (int(second.max()) + 1) + second, return_inverse=True)[1]


def _seen(passage: Passage, lengths: int, reach: int) -> Iterator[_Seen]:
    ids, offsets, boundary, _ = passage
    contexts = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))  # An empty context still has its document.
    for _ in range(lengths):
        totals, at_boundary = _recent_counts(contexts, reach, None if boundary is None else boundary[ids])
        grams = _numbered(contexts, ids)
        places = np.flatnonzero(totals)
        totals = totals[places]
        buckets = np.minimum(np.log2(totals).astype(int), _BUCKETS - 1)
        shares = None if at_boundary is None else at_boundary[places] / totals
        yield _Seen(places, buckets, _recent_counts(grams, reach)[0][places] / totals, shares)
        contexts = np.roll(grams, 1)  # Each n-gram is the next token's longer context.
        contexts[offsets[:-1]] = len(ids) + np.arange(len(offsets) - 1)  # But not in the next document.


def _steps(passage: Passage, weights: Floats | None) -> Iterator[tuple[_Seen, Floats]]:
    """Each move, with its share at each place: by the whole document, and then by `weights`, if there are any."""
    if (sizes := np.diff(passage.offsets)).max(initial=0) > _RECENT:
        is_far_in = np.arange(len(passage.ids)) - np.repeat(passage.offsets[:-1], sizes) > _RECENT
        for seen, share in zip(_seen(passage, len(_DISTANT), len(passage.ids)), _DISTANT, strict=True):
            yield seen, share * is_far_in[seen.places]
    if weights is not None:
        for seen, row in zip(_seen(passage, _LENGTHS, _RECENT), weights, strict=True):
            yield seen, row[seen.buckets]


def interpolate(scored: Scored, passage: Passage, weights: Floats | None) -> Scored:
    figures = [10.0 ** part.astype(np.float64) for part in scored if part is not None]
    for seen, shares in _steps(passage, weights):
        for own, frequencies in zip(figures, (part for part in seen[2:] if part is not None), strict=True):
            own[seen.places] += shares * (frequencies - own[seen.places])
    with np.errstate(divide="ignore"):
        return Scored(*(np.log10(own).astype(np.float32) for own in figures))


def fit(log_probs: Floats, passage: Passage, counted: Mask) -> Floats:
    """The weights that suit a model's scores of validation text."""
    kept, log_probs = counted & np.isfinite(log_probs), interpolate(Scored(log_probs), passage, None).log_probs
    links = [tuple(part[kept[seen.places]] for part in seen[:3]) for seen in _seen(passage, _LENGTHS, _RECENT)]
    return chains.fit(10.0 ** log_probs.astype(np.float64), links, usual_weights(), _PULL)  # type: ignore[arg-type]
