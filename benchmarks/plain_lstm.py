"""A plain torch.nn.LSTM language model, as the usual tutorial has it, to time lrlm's against.

plain_lstm.py TRAIN VALID TEST UNIT GOAL trains until the test text costs GOAL bits per character.
"""

import math
import sys

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from lrlm_core.text.tokens import BOS, sentence_offsets
from lrlm_core.text.vocabulary import Vocabulary, VocabularySettings, read_tokens

HIDDEN, SENTENCES, MOST_EPOCHS = 512, 32, 14


class Plain(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding, self.output = nn.Embedding(words, HIDDEN), nn.Linear(HIDDEN, words)
        self.lstm, self.dropout = nn.LSTM(HIDDEN, HIDDEN, batch_first=True), nn.Dropout(0.2)
        self.embedding.weight = self.output.weight

    def forward(self, batch: Tensor) -> Tensor:
        """The summed cost in nats of a batch that is padded with -100."""
        inputs = nn.functional.pad(batch[:, :-1].clamp(min=0), (1, 0), value=BOS)
        logits = self.output(self.dropout(self.lstm(self.dropout(self.embedding(inputs)))[0]))
        return nn.functional.cross_entropy(logits.flatten(0, 1), batch.flatten(), reduction="sum")


def main(train: str, valid: str, test: str, unit: str, goal: str) -> None:
    torch.manual_seed(1)
    texts = [read_tokens(path, None) for path in (train, valid, test)]
    vocabulary, _ = Vocabulary.fit(texts[0], VocabularySettings(unit))
    batches = []
    for ids in (vocabulary.encode(text).ids for text in texts):
        rows = sorted(torch.tensor(ids).long().split(np.diff(sentence_offsets(ids)).tolist()), key=len)
        batches.append([pad_sequence(rows[i : i + SENTENCES], True, -100) for i in range(0, len(rows), SENTENCES)])
    model = Plain(len(vocabulary))
    optimiser = torch.optim.AdamW(model.parameters(), 3e-3, weight_decay=0.1)
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, factor=0.5, patience=0, threshold=0.015)
    for epoch in range(1, MOST_EPOCHS + 1):
        model.train()
        for index in torch.randperm(len(batches[0])).tolist():
            optimiser.zero_grad()
            (model(batches[0][index]) / (SENTENCES * 40)).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimiser.step()
        model.eval()
        with torch.no_grad():
            costs = (sum(float(model(batch)) for batch in batches[i]) / texts[i].characters().sum() for i in (1, 2))
            on_valid, on_test = (cost / math.log(2) for cost in costs)
        plateau.step(on_valid)
        print(f"epoch {epoch} bits {on_test:.4f}", flush=True)
        if on_test <= float(goal):
            break


if __name__ == "__main__":
    main(*sys.argv[1:])
