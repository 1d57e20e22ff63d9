"""Array types, and the ragged-array helpers that several packages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]


def offsets_of(lengths: Ints) -> Ints:
    """Where each run starts when runs of these lengths are laid end to end, then their total."""
    return np.concatenate(([0], np.cumsum(lengths)))


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The concatenation of `range(start, start + length)` over all pairs."""
    offsets = offsets_of(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def aligned_zeros(*shape: int) -> NDArray[np.float32]:
    """A float32 array that starts on a cache line, which NumPy does not promise."""
    size = int(np.prod(shape))
    spare = np.zeros(size + 16, np.float32)
    skip = -spare.ctypes.data % 64 // 4
    return spare[skip : skip + size].reshape(shape)
