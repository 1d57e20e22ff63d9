"""AdamW and Muon. Extending `torch.optim.Optimizer` would import PyTorch's compiler, which takes seconds."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor
from torch.optim.adamw import adamw

State = dict[int, list[Tensor]]

_MOMENTUM = 0.95
_QUINTIC = 3.4445, -4.7750, 2.0315


class Optimiser(ABC):
    def __init__(self, weights: Iterable[Tensor], rate: float, decay: float) -> None:
        self._weights, self._rate, self._decay = list(weights), rate, decay
        self._state: State = {}  # Each entry is made at the first step that needs it.

    @torch.no_grad()
    def step(self, share: float = 1.0) -> None:
        """Update the weights at this share of the rate, and clear their gradients."""
        self._update(self._rate * share)
        for weights in self._weights:
            weights.grad = None

    @abstractmethod
    def _update(self, rate: float) -> None: ...

    def state_dict(self) -> State:
        return self._state

    def load_state_dict(self, state: State) -> None:
        self._state = state


class AdamW(Optimiser):
    def __init__(
        self,
        weights: Iterable[Tensor],
        rate: float,
        decay: float,
        betas: tuple[float, float] = (0.9, 0.99),
        epsilon: float = 1e-8,
    ) -> None:
        super().__init__(weights, rate, decay)
        self._betas, self._epsilon = betas, epsilon

    def _update(self, rate: float) -> None:
        rows = []
        for index, weights in enumerate(self._weights):
            if weights.grad is None:
                continue
            if index not in self._state:  # The gradient's mean, its mean square, and the number of steps.
                self._state[index] = [torch.zeros_like(weights), torch.zeros_like(weights), weights.new_zeros(())]
            rows.append((weights, weights.grad, *self._state[index]))
        if rows:
            updated, gradients, means, squares, steps = map(list, zip(*rows, strict=True))
            adamw(
                updated,
                gradients,
                means,
                squares,
                [],
                steps,
                lr=rate,
                beta1=self._betas[0],
                beta2=self._betas[1],
                eps=self._epsilon,
                weight_decay=self._decay,
                amsgrad=False,
                maximize=False,
                fused=True,
            )


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Of a (matrices, rows, columns) stack."""
    tall = matrices.shape[1] > matrices.shape[2]
    wide = (matrices.mT if tall else matrices) / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    a, b, c = _QUINTIC
    for _ in range(5):  # Newton-Schulz steps, which move every singular value towards one.
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.mT if tall else wide


class Muon(Optimiser):
    """Momentum whose matrix is made nearly orthogonal before it is applied (Jordan et al. 2024).

    PyTorch's own always works in bfloat16, which is many times slower than float32 on CPUs that lack it.
    """

    def __init__(self, matrices: Iterable[Tensor], rate: float, decay: float, dtype: torch.dtype) -> None:
        super().__init__(matrices, rate, decay)
        self._dtype = dtype
        self._alike: dict[torch.Size, list[Tensor]] = {}  # Matrices of one shape are updated as one stack.
        for matrix in self._weights:
            self._alike.setdefault(matrix.shape, []).append(matrix)

    def _update(self, rate: float) -> None:
        for index, matrices in enumerate(self._alike.values()):
            gradients = torch.stack([cast(Tensor, matrix.grad) for matrix in matrices])
            if index not in self._state:
                self._state[index] = [torch.zeros_like(gradients)]
            momentum = self._state[index][0].lerp_(gradients, 1 - _MOMENTUM)
            updates = _orthogonalised(gradients.lerp_(momentum, _MOMENTUM).to(self._dtype))
            size = max(1, updates.shape[1] / updates.shape[2]) ** 0.5
            torch._foreach_mul_(matrices, 1 - rate * self._decay)
            torch._foreach_add_(matrices, gradients.copy_(updates).unbind(), alpha=-rate * size)
