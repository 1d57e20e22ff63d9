"""An LSTM with the regularisation of Merity et al. (2017): weight dropout, variational dropout and tied embeddings."""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call

from lrlm_core.neural.network import Network, variational_dropout
from lrlm_core.neural.products import Linear, is_small, linear
from lrlm_core.neural.settings import LSTM_WIDTH, width_for


def _drop_weights(weights: Tensor, rate: float) -> Tensor:
    """Dropout from one random byte for each weight; drawing a whole number for each takes a tenth of a step."""
    if weights.device.type != "cpu":  # Apple's GPUs cannot draw from the whole range of 64 bits.
        return nn.functional.dropout(weights, rate)
    draws = torch.empty(weights.numel() // 8 + 1, dtype=torch.int64, device=weights.device).random_(-(2**63), None)
    dropped = round(rate * 256)
    return weights * (draws.view(torch.uint8)[: weights.numel()].view_as(weights) >= dropped) * (256 / (256 - dropped))


def _stepped(cell: Any, values: Tensor, state: tuple[Tensor, ...] | None) -> tuple[Tensor, tuple[Tensor, Tensor]]:
    """As `cell(values, state)`, which would spend most of its time on a few tokens in copying its weights."""
    hidden, kept = state or values.new_zeros(2, 1, len(values), cell.hidden_size)
    outputs = []
    for given in linear(values, cell.weight_ih_l0, cell.bias_ih_l0 + cell.bias_hh_l0).unbind(1):
        gates = linear(hidden, cell.weight_hh_l0) + given
        admitted, remembered, _, shown = gates.sigmoid().chunk(4, dim=2)
        kept = remembered * kept + admitted * gates.chunk(4, dim=2)[2].tanh()
        outputs.append(hidden := shown * kept.tanh())
    return torch.cat(outputs).transpose(0, 1), (hidden, kept)


class Lstm(Network):
    work = 4e13
    window, fewest_rows, carries_memory = 64, 32, True

    def __init__(self, words: int, hidden: int, layers: int, dropout: float) -> None:
        width = max(2, hidden // 2)
        super().__init__(words, width)
        self.dropout = dropout
        self.cells = nn.ModuleList(nn.LSTM(hidden if i else width, hidden, batch_first=True) for i in range(layers))
        self.projection = Linear(hidden, width)
        self.norm = nn.LayerNorm(hidden)

    @staticmethod
    def shape_for(tokens: int) -> dict[str, Any]:
        return {"hidden": width_for(tokens, LSTM_WIDTH), "layers": 2, "dropout": 0.17}

    def _through(self, cell: nn.Module, given: tuple[Any, ...]) -> Any:
        if not self.training:
            return _stepped(cell, *given) if is_small(given[0]) else cell(*given)
        dropped = _drop_weights(cell.get_parameter("weight_hh_l0"), self.dropout)
        return functional_call(cell, {"weight_hh_l0": dropped}, given)

    def forward(self, tokens: Tensor, memory: Tensor | None = None) -> tuple[Tensor, Tensor]:
        values, memories = self.embed(tokens, self.dropout / 7), []
        for index, cell in enumerate(self.cells):
            values = variational_dropout(values, self.dropout / 2, self.training)
            state = None if memory is None else tuple(memory[None, :, index, part].contiguous() for part in (0, 1))
            given = values.float() if values.is_cuda else values, state
            # Under autocast, cuDNN's LSTM runs in float16 even if asked for bfloat16, and gradients would underflow.
            with torch.autocast("cuda", enabled=False) if values.is_cuda else nullcontext():
                values, state = self._through(cell, given)
            memories.append(torch.cat(state).transpose(0, 1))  # (batch, hidden state and cell, units)
        values = variational_dropout(self.norm(values), self.dropout, self.training)
        return self.projection(values), torch.stack(memories, dim=1)
