"""Embeddings that share what they learn: in training, each is its own vector plus those of its letter n-grams.

The sum is taken once at the end, so a trained model is no larger or slower for it (after Bojanowski et al. 2017).
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lrlm_core._support.arrays import offsets_of

_LONGEST = 3
_LEAST_SHARED = 3  # Tokens that an n-gram must be in.


def _grams(token: str) -> list[str]:
    if token.startswith("<") and token.endswith(">"):  # A marker or a byte.
        return []
    lengths = range(1, min(_LONGEST, len(token)) + 1)
    inside = [token[start : start + length] for length in lengths for start in range(len(token) - length + 1)]
    return inside + [edge for length in lengths for edge in (f" {token[:length]}", f"{token[-length:]} ")]


class Spelt(nn.Module):
    """A parametrisation of the embeddings."""

    indices: Tensor
    offsets: Tensor
    scales: Tensor

    def __init__(self, tokens: Sequence[str], width: int) -> None:
        super().__init__()
        spelt = list(map(_grams, tokens))
        counts = Counter(gram for grams in spelt for gram in dict.fromkeys(grams))
        numbers = {gram: number for number, gram in enumerate(g for g in counts if counts[g] >= _LEAST_SHARED)}
        bags = [[numbers[gram] for gram in grams if gram in numbers] for grams in spelt]
        scales = [len(grams) ** -0.5 for grams, bag in zip(spelt, bags, strict=True) for _ in bag]
        self.register_buffer("indices", torch.tensor([number for bag in bags for number in bag], dtype=torch.int64))
        self.register_buffer(
            "offsets", torch.tensor(offsets_of(np.array(list(map(len, bags))))[:-1], dtype=torch.int64)
        )
        self.register_buffer("scales", torch.tensor(scales))
        self.embeddings = nn.Parameter(torch.zeros(max(1, len(numbers)), width))

    def forward(self, own: Tensor) -> Tensor:
        return own + F.embedding_bag(
            self.indices, self.embeddings, self.offsets, mode="sum", per_sample_weights=self.scales
        )
