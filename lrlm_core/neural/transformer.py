"""A decoder-only Transformer: pre-norm blocks, rotary positions, and attention over the last few tokens.

In training, each window of text attends to the keys and values kept from the one before (Dai et al. 2019).
"""

from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lrlm_core.errors import LrlmError
from lrlm_core.neural.network import Network, variational_dropout
from lrlm_core.neural.products import Linear
from lrlm_core.neural.settings import TRANSFORMER_WIDTH, width_for
from lrlm_core.text.tokens import BOS

_HEAD = 32
_SPAN = 64  # The tokens that each layer attends to. A pointer copies from further back.


@lru_cache(256)
@torch.inference_mode(False)  # What is made while scoring may next serve in training.
def _positions(steps: int, length: int, span: int, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """The rotations of `length` positions, and a mask of what each of the last `steps` may not attend to."""
    positions = torch.arange(length, device=device)
    angles = positions[:, None] * 1000 ** -torch.linspace(0, 1, _HEAD // 2, device=device)
    cos, sin = torch.cat((angles.cos(), angles.cos()), dim=1), torch.cat((-angles.sin(), angles.sin()), dim=1)
    ages = positions[-steps:, None] - positions
    return cos, sin, torch.where((ages >= 0) & (ages < span), 0.0, -torch.inf)


def _rotate(values: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Rotary positions (Su et al. 2021), for (batch, heads, time, units) values."""
    return torch.addcmul(values * cos, values.roll(_HEAD // 2, dims=3), sin)


class Block(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.attention_norm, self.mixing_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.queries_keys_values = Linear(width, 3 * width, bias=False)
        self.attended = Linear(width, width, bias=False)
        self.expand, self.contract = Linear(width, 4 * width, bias=False), Linear(4 * width, width, bias=False)

    def forward(
        self, values: Tensor, earlier: Tensor | None, cos: Tensor, sin: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        batch, steps, width = values.shape
        projected = self.queries_keys_values(self.attention_norm(values)).view(batch, steps, 3, -1, _HEAD)
        parts = projected.permute(0, 2, 3, 1, 4).contiguous()  # (batch, parts, heads, time, units)
        queries, memory = parts.split((1, 2), dim=1)
        if earlier is not None:
            memory = torch.cat((earlier.to(memory.dtype), memory), dim=3)
        (keys, contents), cos, sin = memory.unbind(1), cos.to(memory.dtype), sin.to(memory.dtype)
        # Written out, because the fused kernel's backward pass is several times slower on a CPU at these lengths.
        affinities = _rotate(queries[:, 0], cos[-steps:], sin[-steps:]) @ _rotate(keys, cos, sin).mT
        attended = torch.add(mask.to(keys.dtype), affinities, alpha=_HEAD**-0.5).softmax(dim=3) @ contents
        values = values + self._drop(self.attended(attended.transpose(1, 2).reshape(batch, steps, width)))
        return values + self._drop(self.contract(F.gelu(self.expand(self.mixing_norm(values))))), memory

    def _drop(self, values: Tensor) -> Tensor:
        return variational_dropout(values, self.dropout, self.training)


class Transformer(Network):
    work = 2.5e13
    packs_sentences = True
    window, carries_memory = _SPAN, True

    def __init__(self, words: int, hidden: int, layers: int, dropout: float, span: int = 256) -> None:
        """Models in format 1 state no span."""
        if hidden % _HEAD:
            raise LrlmError(f"a Transformer's hidden size must be a multiple of {_HEAD}, and {hidden} is not")
        super().__init__(words, hidden)
        self.dropout, self.span = dropout, span
        self.blocks = nn.ModuleList(Block(hidden, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(hidden)

    @staticmethod
    def shape_for(tokens: int) -> dict[str, Any]:
        return {"hidden": width_for(tokens, TRANSFORMER_WIDTH), "layers": 4, "dropout": 0.07, "span": _SPAN}

    def forward(self, tokens: Tensor, memory: Tensor | None = None) -> tuple[Tensor, Tensor]:
        steps = tokens.shape[1]  # memory is (batch, layers, keys and values, heads, time, units)
        cos, sin, mask = _positions(steps, steps + (0 if memory is None else memory.shape[4]), self.span, tokens.device)
        if self.training:  # A row may go from one document to the next. What it has forgotten is all zeros.
            documents = (tokens == BOS).cumsum(dim=1)
            if memory is not None:
                documents = torch.cat((memory[:, 0, 0, 0].any(dim=2).long() - 1, documents), dim=1)
            mask = torch.where(documents[:, None, -steps:, None] == documents[:, None, None], mask, -torch.inf)
        values = variational_dropout(self.embed(tokens, self.dropout / 4), self.dropout, self.training)
        memories = []
        for index, block in enumerate(self.blocks):
            values, kept = block(values, None if memory is None else memory[:, index], cos, sin, mask)
            memories.append(kept.detach()[:, :, :, -self.span :])  # One too many, but even lengths multiply faster.
        memory = torch.stack(memories, dim=1)
        if self.training:
            memory *= (documents == documents[:, -1:])[:, None, None, None, -self.span :, None].to(memory.dtype)
        return self.norm(values), memory
