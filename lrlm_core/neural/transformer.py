"""A decoder-only Transformer: pre-norm blocks, rotary positions, and attention over the last few tokens.

In training, each window of text attends to the keys and values kept from the one before (Dai et al. 2019).
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from lrlm_core.errors import LrlmError
from lrlm_core.neural.network import Network, variational_dropout
from lrlm_core.neural.settings import TRANSFORMER_WIDTH, width_for
from lrlm_core.text.tokens import BOS

_HEAD = 32
_SPAN = 64  # The tokens that each layer attends to. A pointer copies from further back.


def _rotate(values: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Rotary positions (Su et al. 2021), for (batch, heads, time, units) values that end at the latest position."""
    steps = values.shape[2]
    return values * cos[-steps:] + values.roll(_HEAD // 2, dims=3) * sin[-steps:]


class Block(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.attention_norm, self.mixing_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.queries_keys_values = nn.Linear(width, 3 * width, bias=False)
        self.attended = nn.Linear(width, width, bias=False)
        self.expand, self.contract = nn.Linear(width, 4 * width, bias=False), nn.Linear(4 * width, width, bias=False)

    def forward(
        self, values: Tensor, earlier: Tensor | None, cos: Tensor, sin: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        batch, steps, width = values.shape
        projected = self.queries_keys_values(self.attention_norm(values)).view(batch, steps, 3, -1, _HEAD)
        queries, keys, contents = (part.transpose(1, 2) for part in projected.unbind(2))  # (batch, heads, time, units)
        if earlier is not None:
            earlier = earlier.to(keys.dtype)
            keys, contents = torch.cat((earlier[:, 0], keys), dim=2), torch.cat((earlier[:, 1], contents), dim=2)
        memory = torch.stack((keys, contents), dim=1)
        cos, sin = cos.to(keys.dtype), sin.to(keys.dtype)
        # Written out, because the fused kernel's backward pass is several times slower on a CPU at these lengths.
        affinities = _rotate(queries, cos * _HEAD**-0.5, sin * _HEAD**-0.5) @ _rotate(keys, cos, sin).transpose(2, 3)
        attended = (affinities + mask.to(keys.dtype)).softmax(dim=3) @ contents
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
        positions = torch.arange(steps + (0 if memory is None else memory.shape[4]), device=tokens.device)
        angles = positions[:, None] * 1000 ** -torch.linspace(0, 1, _HEAD // 2, device=tokens.device)
        cos, sin = torch.cat((angles.cos(), angles.cos()), dim=1), torch.cat((-angles.sin(), angles.sin()), dim=1)
        ages = positions[-steps:, None] - positions
        mask = torch.where((ages >= 0) & (ages < self.span), 0.0, -torch.inf)  # What a position may not attend to.
        if self.training:  # A row may go from one document to the next. What it has forgotten is all zeros.
            documents = (tokens == BOS).cumsum(dim=1)
            if memory is not None:
                documents = torch.cat((memory[:, 0, 0, 0].any(dim=2).long() - 1, documents), dim=1)
            mask = torch.where(documents[:, None, -steps:, None] == documents[:, None, None], mask, -torch.inf)
        values = variational_dropout(self.embed(tokens, self.dropout / 4), self.dropout, self.training)
        memories = []
        for index, block in enumerate(self.blocks):
            values, kept = block(values, None if memory is None else memory[:, index], cos, sin, mask)
            memories.append(kept[:, :, :, 1 - self.span :])
        memory = torch.stack(memories, dim=1)
        if self.training:
            memory = memory.detach() * (documents == documents[:, -1:])[:, None, None, None, 1 - self.span :, None]
        return self.norm(values), memory
