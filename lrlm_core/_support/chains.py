"""Fitting a chain of interpolations by EM: at each link, p = λ f + (1 - λ) p_before, with a λ for each bucket."""

from collections.abc import Sequence

import numpy as np

from lrlm_core._support.arrays import Floats, Ints

_ROUNDS = 40

Link = tuple[Ints, Ints, Floats]  # The tokens that it applies to; the bucket of each; and each one's f.


def fit(first: Floats, links: Sequence[Link], usual: Floats, pull: float = 1) -> Floats:
    """A row of λ for each link. `first` is each token's p before any; `usual` counts as `pull` tokens of evidence."""
    weights = usual.copy()
    for _ in range(_ROUNDS):
        probabilities, chosen = first.copy(), []
        for (tokens, bucket, frequencies), row in zip(links, weights, strict=True):
            own = row[bucket] * frequencies
            probabilities[tokens] = own + (1 - row[bucket]) * probabilities[tokens]
            chosen.append(own / probabilities[tokens])
        reached = np.ones_like(probabilities)  # The chance that a token was not drawn from a later link.
        for index, (tokens, bucket, _) in reversed(list(enumerate(links))):
            drawn, offered = (
                np.bincount(bucket, reached[tokens] * share, usual.shape[1]) for share in (chosen[index], 1)
            )
            weights[index] = (drawn + pull * usual[index]) / (offered + pull)
            reached[tokens] *= 1 - chosen[index]
    return weights
