"""The output layer and its cross-entropy in one pass, a few rows at a time, so that the logits stay in the cache."""

from typing import Any

import torch
from torch import Tensor

_LOGITS_AT_ONCE = {"cpu": 1 << 20}
_LEAST = 1e-37  # A smaller probability is zero in float32.
_FEWEST_ROWS = 256  # Fewer would spend the time on adding up the embeddings' gradients.


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, features: Tensor, embeddings: Tensor, biases: Tensor, added: Tensor, targets: Tensor
    ) -> Tensor:
        rows = max(_FEWEST_ROWS, _LOGITS_AT_ONCE.get(features.device.type, 1 << 27) // len(biases))
        table, offsets = embeddings.to(features.dtype), biases.to(features.dtype)
        to_features, to_embeddings, to_biases = [], torch.zeros_like(embeddings), torch.zeros_like(biases)
        totals = []
        for part, wanted, extra in zip(
            *(each.split(rows) for each in (features, targets[:, None], added[:, None])), strict=True
        ):
            errors = torch.addmm(offsets, part, table.T).softmax(dim=1)
            right = errors.gather(1, wanted)
            own = right.float().clamp(min=_LEAST)
            totals.append(own + extra)
            share = (own / totals[-1]).to(part.dtype)
            errors.scatter_(1, wanted, right - 1)
            to_features.append(errors @ table * share)
            to_embeddings += errors.T @ (part * share)
            to_biases += (share.T @ errors)[0]
        probabilities = torch.cat(totals)[:, 0]
        context.save_for_backward(torch.cat(to_features), to_embeddings, to_biases, -1 / probabilities)
        return -probabilities.log().sum()

    @staticmethod
    def backward(context: Any, *scales: Tensor) -> tuple[Tensor | None, ...]:
        return (*(gradient * scales[0] for gradient in context.saved_tensors), None)


def cross_entropy(
    features: Tensor, embeddings: Tensor, biases: Tensor, targets: Tensor, added: Tensor | None = None
) -> Tensor:
    """In nats, summed over the rows of `features`, in their precision. `added` adds to each target's probability."""
    return _CrossEntropy.apply(
        features, embeddings, biases, biases.new_zeros(len(targets)) if added is None else added, targets
    )
