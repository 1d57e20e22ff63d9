"""The state that training keeps beside the weights, and the regularisation that it applies between batches."""

import numpy as np

from lrlm_core._support.arrays import Floats
from lrlm_core.rnn._network import MASK_LENGTH
from lrlm_core.rnn.recipes import Tuning
from lrlm_core.rnn.weights import Weights

_PRIOR = 4.0  # Adagrad's starting sum, which tempers the first steps of rare words.
_EMBEDDING_PENALTY = 0.007  # L2, on the whole text's log-likelihood, so it bears hardest on rare words.
_DENSE_DECAY = 0.06  # The share of the recurrent and class weights that each epoch takes away.


class Optimiser:
    """When adaptive: Adam on the recurrent weights, and one Adagrad step size for each other row."""

    def __init__(self, weights: Weights, tuning: Tuning, random: np.random.Generator) -> None:
        self._weights, self._tuning, self._random = weights, tuning, random
        self.adaptive, self.rates = tuning.recipe.adaptive, tuning.rates
        self.embedding_squares = np.full(len(weights.embeddings), _PRIOR, np.float32)
        self.output_squares = np.full(len(weights.output), _PRIOR, np.float32)
        self.input_masks, self.output_masks = np.ones((2, MASK_LENGTH + weights.recurrent.shape[1]), np.float32)

    def regularise(self, epochs_done: float, epochs_ahead: float) -> None:
        """Draw the dropout masks for the next stretch of training, and apply its weight decay."""
        weights, tuning = self._weights, self._tuning
        strength = min(1, epochs_done / tuning.ramp)
        if not (strength and tuning.recipe.regularised):
            return
        self._draw(self.input_masks, strength * tuning.dropout / 2)
        self._draw(self.output_masks, strength * tuning.dropout)
        steps = tuning.rates.embeddings / np.sqrt(self.embedding_squares)
        weights.embeddings *= np.exp(-strength * epochs_ahead * _EMBEDDING_PENALTY * steps)[:, None]
        for dense in (weights.recurrent, weights.output[weights.class_starts[-1] :]):
            dense *= np.float32(np.exp(-strength * epochs_ahead * _DENSE_DECAY))

    def _draw(self, masks: Floats, rate: float) -> None:
        kept = self._random.permutation(len(masks)) >= rate * len(masks)
        masks[:] = kept / kept.mean()
