"""Linear layers that are also quick on a few tokens, which is all that a keyboard or a decoder gives them at a time.

A BLAS copies a large matrix into its own layout before each product, and for a few tokens that takes longer than the
arithmetic. NumPy's multiplies a small matrix where it lies, so it is given the weights in bands.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

_FEW = 48  # Tokens.
_BAND = 32  # Rows of weights.


def is_small(values: Tensor) -> bool:
    """Whether these are the (..., units) values of a few tokens that are being scored on a CPU."""
    return values.numel() <= _FEW * values.shape[-1] and torch.is_inference_mode_enabled() and values.is_cpu


def linear(values: Tensor, weights: Tensor, biases: Tensor | None = None) -> Tensor:
    if not is_small(values):
        return F.linear(values, weights, biases)
    matrix = weights.detach().numpy()
    (rows, width), banded = matrix.shape, len(matrix) // _BAND * _BAND
    given = values.numpy().reshape(-1, width)
    product = np.empty((len(given), rows), np.float32)
    bands = product[:, :banded].reshape(len(given), -1, _BAND).swapaxes(0, 1)
    np.matmul(given, matrix[:banded].reshape(-1, _BAND, width).swapaxes(1, 2), out=bands)
    if banded < rows:
        product[:, banded:] = given @ matrix[banded:].T
    if biases is not None:
        product += biases.detach().numpy()
    return torch.from_numpy(product.reshape(*values.shape[:-1], rows))


class Linear(nn.Linear):
    def forward(self, values: Tensor) -> Tensor:
        return linear(values, self.weight, self.bias)
