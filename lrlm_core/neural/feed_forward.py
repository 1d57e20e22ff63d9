"""A feed-forward model over a window of earlier tokens (Bengio et al. 2003)."""

from typing import Any

import torch
from torch import Tensor, nn

from lrlm_core.neural.network import Network
from lrlm_core.neural.products import Linear
from lrlm_core.neural.settings import FEED_FORWARD_WIDTH, width_for
from lrlm_core.text.tokens import BOS

_ACTIVATIONS = {"sigmoid": nn.Sigmoid, "tanh": nn.Tanh, "relu": nn.ReLU}


class FeedForward(Network):
    work = 3e13

    def __init__(self, words: int, hidden: int, layers: int, dropout: float, activation: str, context: int) -> None:
        width = max(2, hidden // 6)
        super().__init__(words, width)
        self.context, self.dropout = context, dropout
        stack: list[nn.Module] = []
        for inputs in [context * width] + [hidden] * (layers - 1):
            stack += [Linear(inputs, hidden), _ACTIVATIONS[activation](), nn.Dropout(dropout)]
        self.stack = nn.Sequential(*stack, Linear(hidden, width))

    @staticmethod
    def shape_for(tokens: int) -> dict[str, Any]:
        return {"hidden": width_for(tokens, FEED_FORWARD_WIDTH), "layers": 3, "dropout": 0.13}

    def forward(self, tokens: Tensor, memory: Tensor | None = None) -> tuple[Tensor, Tensor]:
        earlier = tokens.new_full((len(tokens), self.context - 1), BOS) if memory is None else memory
        history = torch.cat((earlier, tokens), dim=1)
        values, steps = self.embed(history, self.dropout / 10), tokens.shape[1]
        windows = torch.cat([values[:, shift : shift + steps] for shift in range(self.context)], dim=2)
        return self.stack(windows), history[:, steps:]
