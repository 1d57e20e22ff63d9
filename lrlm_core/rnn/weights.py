"""The parameters of the class-factored recurrent network (thesis 3.5)."""

from dataclasses import dataclass

import numpy as np

from lrlm_core._support.arrays import Floats, Ids, aligned_zeros

LANES = 16  # Rows, and the biases as a whole, are padded with zeros to be read in vectors of this many floats.


@dataclass
class Weights:
    """state = sigmoid(embeddings[word] + state @ recurrent) - centre; logits = output @ state + biases."""

    embeddings: Floats  # A row for each vocabulary id.
    recurrent: Floats
    output: Floats  # A row for each word, by rank, then one for each class.
    biases: Floats  # Likewise.
    ranks: Ids  # The output row of each vocabulary id; -1 for BOS, which is never predicted.
    class_starts: Ids
    centre: float
    start: float  # Every unit's state before a sentence.

    @classmethod
    def zeros(cls, hidden: int, ranks: Ids, class_starts: Ids, centre: float, start: float) -> Weights:
        stride = -(-hidden // LANES) * LANES
        rows = int(class_starts[-1]) + len(class_starts) - 1
        matrices = (aligned_zeros(count, stride) for count in (len(ranks), hidden, rows))
        embeddings, recurrent, output = matrices
        return cls(embeddings, recurrent, output, aligned_zeros(rows + LANES), ranks, class_starts, centre, start)

    @property
    def hidden(self) -> int:
        return len(self.recurrent)

    @property
    def learned(self) -> dict[str, Floats]:
        """Views of the trained arrays, without their padding."""
        matrices = {name: getattr(self, name)[:, : self.hidden] for name in ("embeddings", "recurrent", "output")}
        return matrices | {"biases": self.biases[: len(self.output)]}

    def assign(self, learned: dict[str, Floats]) -> None:
        for name, array in self.learned.items():
            if learned[name].shape != array.shape:
                raise ValueError(f"{name} has the wrong shape")
            array[...] = learned[name]

    @property
    def padded(self) -> list[Floats]:
        return [self.embeddings, self.recurrent, self.output, self.biases]

    def copy_to(self, other: Weights | None = None) -> Weights:
        other = other or Weights.zeros(self.hidden, self.ranks, self.class_starts, self.centre, self.start)
        for source, target in zip(self.padded, other.padded, strict=True):
            np.copyto(target, source)
        return other
