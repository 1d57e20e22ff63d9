"""The thesis' training, the default one, and the steps from the one to the other."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from lrlm_core.rnn.streams import BatchShape


class Recipe(NamedTuple):
    spelling: bool = False  # Classes follow spelling, not the order of the text; see classes.py.
    biases: bool = False  # Output biases, which start at the log frequencies.
    unknown_input: bool = False  # Rare words are sometimes fed as <unk>, so that its input is learned.
    adaptive: bool = False  # Batches, adaptive steps, a centred state and averaged weights, in place of online SGD.
    regularised: bool = False  # Dropout and weight decay.

    @property
    def depth(self) -> int:
        """The default steps of back-propagation."""
        return 8 if self.adaptive else 5


RECIPES = {
    "rnnlm": Recipe(),
    "rnnlm+classes": Recipe(spelling=True),
    "rnnlm+biases": Recipe(spelling=True, biases=True),
    "rnnlm+unknown": Recipe(spelling=True, biases=True, unknown_input=True),
    "rnnlm+optimiser": Recipe(spelling=True, biases=True, unknown_input=True, adaptive=True),
    "tuned": Recipe(spelling=True, biases=True, unknown_input=True, adaptive=True, regularised=True),
}
BASE_RATE = 0.1  # The learning rate at which the rates below apply; they all scale with it.


class Rates(NamedTuple):
    embeddings: float
    recurrent: float
    classes: float
    words: float
    biases: float


@dataclass(frozen=True)
class Tuning:
    """The numbers of one training run."""

    recipe: Recipe
    shape: BatchShape
    rates: Rates
    spreads: tuple[float, float, float, float]  # Of the first embeddings, recurrent weights, class rows and word rows.
    dropout: float = 0.0  # Between the hidden and output layers; the inputs get half as much.
    ramp: float = 1.0  # Regularisation grows over this many epochs, since text that is still new is not overfitted.
    recency: float = 3.0  # The average weighs the weights at time t by about t to this power.


def _batch_shape(window: int, threads: int, tokens: int, words: int) -> BatchShape:
    """Each batch reads most of the output layer, so more text or more words call for larger ones.

    They grow slowly: on 300,000 tokens of punctuated isiZulu, a wide network loses a tenth in batches of 3,000.
    """
    batch = 1024 * max(1, math.sqrt(tokens / 1e6)) * max(1, words / 60_000)
    batch = max(32, min(batch, 16384, tokens / 100)) * min(threads, 2)
    return BatchShape(threads, max(1, round(batch / window / threads)), window, 0, 128)


def tune(recipe: Recipe, hidden: int, depth: int | None, threads: int, tokens: int, words: int, pieces: bool) -> Tuning:
    """The constants were chosen on English, isiZulu, Xitsonga and Afrikaans validation text, at several sizes of each.

    The output rates for `pieces`, that is for subword units, were chosen on isiXhosa and Setswana.
    """
    if not recipe.adaptive:  # RNNLM updates its output layer at each token, and the rest at every tenth.
        rates = Rates(BASE_RATE, BASE_RATE, BASE_RATE, BASE_RATE, BASE_RATE * recipe.biases)
        return Tuning(recipe, BatchShape(1, 1, 10, (depth or recipe.depth) - 1, 1), rates, spreads=(0.1, 0.1, 0.1, 0.1))
    narrow = 100 / hidden  # The wider the layer, the further one step of each weight moves a sum over it.
    output = 0.5 if pieces else 1
    weights_per_token = (words + hidden) * hidden / tokens
    dropout = min(max(0.12 + 0.15 * math.log(weights_per_token), 0), 0.85) * min(1, hidden / 50)
    plenty = min(max(math.log(tokens / 1e5), 0), 1)  # Little text overfits, and gains from slower, steadier training.
    rates = Rates(
        embeddings=(6 - 0.8 * plenty) / max(1, narrow) ** 0.25,
        recurrent=0.0145 * narrow**0.65,
        classes=1.1 * output * narrow**0.5,
        words=(0.72 + 0.3 * dropout * plenty) * output * narrow**0.35,
        biases=0.06,
    )
    return Tuning(
        recipe,
        _batch_shape(depth or recipe.depth, threads, tokens, words),
        rates,
        spreads=(0.04, 0.14 * narrow**0.5, 0.1 * narrow**0.5, 0),
        dropout=dropout,
        ramp=min(6, 11 * (0.91 - dropout)),
        recency=3 + 2 * plenty,
    )
