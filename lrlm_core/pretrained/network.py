"""A Transformers model behind the interface that lrlm's training and scoring use."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from lrlm_core._support.storage import Header
from lrlm_core.errors import LrlmError
from lrlm_core.neural.network import PADDING, SEGMENT, Backbone, Prediction
from lrlm_core.neural.optimisers import AdamW, Optimiser
from lrlm_core.text.tokenisers import Tokeniser
from lrlm_core.text.tokens import BOS, EOS, MARKERS
from lrlm_core.text.vocabulary import Vocabulary

_MOST_REMEMBERED = 2 * SEGMENT


class Causal(Backbone):
    """Its features are the logits themselves, and its memory is the last tokens, which it reads again."""

    largest_batch, adapting_window = 1024, 128

    def __init__(self, model: Any, vocabulary: Vocabulary, source: Header) -> None:
        """`source` has the model's `config`, the `start` token of a text, and its `revision` on the Hub."""
        super().__init__(len(vocabulary))
        assert isinstance(vocabulary.subwords, Tokeniser)
        self.model, self.source, self._line_end = model, source, vocabulary.subwords.line_end
        self._start = self._line_end if source["start"] is None else source["start"]
        positions = getattr(model.config, "max_position_embeddings", None) or SEGMENT + _MOST_REMEMBERED
        if positions <= SEGMENT:
            raise LrlmError(f"this model reads {positions} tokens at a time, and lrlm needs more than {SEGMENT}")
        self._remembered = min(positions - SEGMENT, _MOST_REMEMBERED)

    def forward(self, tokens: Tensor, memory: Tensor | None = None) -> tuple[Tensor, Tensor]:
        history = tokens if memory is None else torch.cat((memory, tokens), dim=1)
        own = (
            (history - len(MARKERS))
            .masked_fill(history <= BOS, self._start)
            .masked_fill(history == EOS, self._line_end)
        )
        steps = tokens.shape[1]
        logits = self.model(input_ids=own, use_cache=False, logits_to_keep=steps).logits[:, -steps:]
        logits = F.pad(logits, (len(MARKERS), self.words - len(MARKERS) - logits.shape[2]), value=-torch.inf)
        logits[..., EOS] = logits[..., len(MARKERS) + self._line_end]
        logits[..., len(MARKERS) + self._line_end] = -torch.inf
        return logits, history[:, -self._remembered :]

    def logits(self, features: Tensor) -> Tensor:
        return features

    def loss(self, prediction: Prediction, targets: Tensor) -> Tensor:
        features = prediction.features
        return F.cross_entropy(features.flatten(0, 1).float(), targets.flatten(), ignore_index=PADDING, reduction="sum")

    def optimisers(self, rate: float, dtype: torch.dtype) -> list[Optimiser]:
        return [AdamW(self.parameters(), rate, decay=0.01)]
