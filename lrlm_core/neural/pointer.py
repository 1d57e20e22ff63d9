"""A pointer, with which a network copies tokens from earlier in the document (Merity et al. 2016).

One softmax chooses among the earlier places and a sentinel, which stands for the network's own distribution. A place
is likely if the network was then in a state like the present one (Grave et al. 2017). It offers the token that
followed.
"""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lrlm_core.text.tokens import BOS

REACH = 512  # Tokens.
_KEY_WIDTH = 128
_SCALE = 15.0  # From a cosine to a logit, at first.
_LEAST_OWN = 1e-6  # So that no token's probability is zero.


class Copies(NamedTuple):
    own: Tensor  # (batch, time): the share left to the network's own distribution.
    shares: Tensor  # (batch, time, places)
    tokens: Tensor  # (batch, places)

    def of(self, targets: Tensor) -> Tensor:
        """The probability of copying each of the (batch, time) targets."""
        return (self.shares * (self.tokens[:, None] == targets[..., None])).sum(dim=2)

    def mixed_with(self, probabilities: Tensor) -> Tensor:
        """(batch, time, vocabulary) distributions."""
        return (probabilities * self.own[..., None]).scatter_add(
            2, self.tokens[:, None].expand_as(self.shares), self.shares
        )


@lru_cache(16)
@torch.inference_mode(False)  # What is made while scoring may next serve in training.
def _ages(steps: int, length: int, reach: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """For the last `steps` of `length` places: a mask of those out of reach, and minus the log of each one's age."""
    places = torch.arange(length, device=device)
    ages = places[-steps:, None] - places[:-1]  # The last place has no token to offer yet.
    return torch.where((ages > 0) & (ages <= reach), 0.0, -torch.inf), -ages.clamp(min=1).log()


class Pointer(nn.Module):
    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.keys = nn.Parameter(torch.empty(min(width, _KEY_WIDTH), width))
        if not self.keys.is_meta:
            nn.init.orthogonal_(self.keys)
        self.queries = nn.Parameter(self.keys.detach().clone())  # So that equal states match before any training.
        self.sentinel = nn.Parameter(torch.zeros(width))
        self.scalars = nn.Parameter(torch.tensor([1.0, 1.0, 0.3]))  # As `forward` names them.

    def forward(self, features: Tensor, tokens: Tensor, memory: tuple[Tensor, ...]) -> tuple[Copies, Tensor, Tensor]:
        """The memory is the last places' keys, and the tokens that were read there."""
        sharpness, threshold, fading = self.scalars
        keys, queries = (F.normalize(F.linear(features, weights), dim=2) for weights in (self.keys, self.queries))
        read, steps = tokens, tokens.shape[1]
        if memory:
            keys, read = torch.cat((memory[0], keys), dim=1), torch.cat((memory[1], tokens), dim=1)
        bias = torch.addcmul(*_ages(steps, read.shape[1], self.reach, tokens.device), fading)
        scores = ((queries * (sharpness * _SCALE)) @ keys[:, :-1].mT).float() + bias
        if self.training and (read[:, 1:] == BOS).any():  # A row may go from one document to the next.
            documents = (read == BOS).cumsum(dim=1)
            scores = scores.masked_fill(documents[:, -steps:, None] != documents[:, None, :-1], -torch.inf)
        sentinel = (features @ self.sentinel).float() * 0.3 + threshold * _SCALE
        shares = torch.cat((sentinel[..., None], scores), dim=2).softmax(dim=2)
        copies = Copies(shares[..., 0].clamp(min=_LEAST_OWN), shares[..., 1:], read[:, 1:])
        return copies, keys[:, -self.reach :], read[:, -self.reach :]
