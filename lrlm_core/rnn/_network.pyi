from lrlm_core._support.arrays import Floats, Ids
from lrlm_core.rnn.optimiser import Optimiser
from lrlm_core.rnn.streams import BatchShape
from lrlm_core.rnn.weights import Weights

MASK_LENGTH: int

class Runner:
    def __init__(
        self, weights: Weights, shape: BatchShape, optimiser: Optimiser | None = None, batch_invariant: bool = False
    ) -> None: ...
    def load(self, inputs: Ids, targets: Ids) -> Floats: ...
    def run(self, lane: int, first: int, stop: int, rate: float) -> None: ...

def blend(average: Floats, weights: Floats, share: float) -> None: ...
