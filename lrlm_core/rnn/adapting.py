"""Dynamic evaluation of the RNN: plain gradient steps on each few tokens, once they have been scored."""

from itertools import pairwise

import numpy as np

from lrlm_core._support import parallel
from lrlm_core._support.arrays import Floats, Ids, Ints
from lrlm_core.rnn._network import Runner
from lrlm_core.rnn.optimiser import Optimiser
from lrlm_core.rnn.recipes import Rates, Recipe, Tuning
from lrlm_core.rnn.streams import BatchShape
from lrlm_core.rnn.weights import Weights

_SHAPE = BatchShape(lanes=1, streams=1, window=8, lookback=4, chunk=1)


def natural_log_probs(trained: Weights, inputs: Ids, ids: Ids, offsets: Ints, rate: float) -> Floats:
    """Each document starts from the `trained` weights, which are left as they are."""
    weights, scores = trained.copy_to(), np.empty(len(ids), np.float32)
    tuning = Tuning(Recipe(), _SHAPE, Rates(8 * rate, rate / 8, rate, rate, rate), spreads=(0, 0, 0, 0))
    optimiser = Optimiser(weights, tuning, np.random.default_rng(0))
    with parallel.one_blas_thread():
        for start, stop in pairwise(offsets.tolist()):
            steps = -(-(stop - start) // _SHAPE.window) * _SHAPE.window
            given, targets = (
                np.resize(part, (steps, 1)) for part in (inputs[start:stop], weights.ranks[ids[start:stop]])
            )
            runner = Runner(weights, _SHAPE, optimiser)
            log_probs = runner.load(given, targets)
            runner.run(0, 0, steps // _SHAPE.window, 1)
            scores[start:stop] = log_probs[: stop - start, 0]
            trained.copy_to(weights)
    return scores
