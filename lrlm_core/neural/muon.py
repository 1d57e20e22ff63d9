"""Muon (Jordan et al. 2024): momentum whose matrix is made nearly orthogonal before it is applied.

PyTorch's own always works in bfloat16, which is many times slower than float32 on CPUs that lack it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_QUINTIC = 3.4445, -4.7750, 2.0315


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Of a (matrices, rows, columns) stack."""
    tall = matrices.shape[1] > matrices.shape[2]
    wide = (matrices.mT if tall else matrices) / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    a, b, c = _QUINTIC
    for _ in range(5):  # Newton-Schulz steps, which move every singular value towards one.
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.mT if tall else wide


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype) -> None:
        alike: dict[torch.Size, list[Tensor]] = {}  # Matrices of one shape are updated as one stack.
        for matrix in matrices:
            alike.setdefault(matrix.shape, []).append(matrix)
        super().__init__([{"params": group} for group in alike.values()], {"lr": lr, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            matrices = group["params"]
            gradients, state = torch.stack([matrix.grad for matrix in matrices]), self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            state["momentum"].lerp_(gradients, 1 - _MOMENTUM)
            updates = _orthogonalised(gradients.lerp_(state["momentum"], _MOMENTUM).to(self._dtype))
            size = max(1, updates.shape[1] / updates.shape[2]) ** 0.5
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(matrices, gradients.copy_(updates).unbind(), alpha=-group["lr"] * size)
