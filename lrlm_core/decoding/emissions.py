"""An acoustic model's output: for each utterance, a row of scores for each frame and a column for each label."""

import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lrlm_core._support import limits
from lrlm_core._support.arrays import Floats
from lrlm_core._support.files import StrPath
from lrlm_core.decoding.labels import Labels
from lrlm_core.errors import LrlmError

Given = StrPath | Mapping[str, Any]

_FRAMES_TO_JUDGE = 200
_RARE = 0.02


class Emissions:
    """Read an utterance at a time. The columns that it gives are the blank, the space, and then the letters."""

    def __init__(self, given: Given, labels: Labels) -> None:
        self._labels, self.name = labels, "the emissions"
        if isinstance(given, str | os.PathLike):
            self.name = str(given)
            try:
                given = np.load(given)
            except ValueError, EOFError, zipfile.BadZipFile:
                given = None  # type: ignore[assignment]
        if not isinstance(given, Mapping):
            raise LrlmError(f"{self.name} must be an .npz file with an array for each utterance, as numpy.savez writes")
        self._arrays, self.utterances = given, list(given)
        if not self.utterances:
            raise LrlmError(f"there is no utterance in {self.name}")
        for utterance in self.utterances:
            if str(utterance).split() != [utterance]:
                raise LrlmError(
                    f"{self.name}: an utterance's name must be text with no spaces, and {utterance!r} is not"
                )

    def _scores(self, utterance: str) -> Floats:
        where, count = f"{self.name}, utterance {utterance}", len(self._labels.names)
        try:
            scores = np.asarray(self._arrays[utterance], np.float32)
        except (ValueError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise LrlmError(f"{where} is not an array of numbers: {error}") from None
        scores = scores[0] if scores.ndim == 3 and len(scores) == 1 else scores  # A batch of one.
        if scores.ndim != 2 or scores.shape[1] != count:
            turned = scores.ndim == 2 and len(scores) == count
            advice = "Transpose it" if turned else "Give that recogniser's vocab.json, beside any added_tokens.json"
            raise LrlmError(
                f"{where} has the shape {scores.shape}, and {count} labels need (frames, {count}). {advice}"
            )
        limits.require_at_most(len(scores), limits.FRAMES, f"the number of frames in {where}")
        if not np.isfinite(scores.max(axis=1)).all():
            raise LrlmError(f"{where} has a frame whose scores are not numbers")
        return scores

    def _probabilities(self, scores: Floats) -> Floats:
        if scores.min(initial=0) < 0 or not np.allclose(
            scores.sum(axis=1), 1, atol=0.02
        ):  # Logits, or their logarithms.
            scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        labels = self._labels
        joined = (scores[:, columns].sum(axis=1) for columns in (labels.silent, labels.spaces))
        ordered = np.column_stack((*joined, scores[:, labels.voiced])) / scores.sum(axis=1, keepdims=True)
        return np.ascontiguousarray(ordered.clip(min=1e-30))

    def __iter__(self) -> Iterator[Floats]:
        wins = np.zeros(2 + len(self._labels.letters), int)
        for utterance in self.utterances:
            frames = self._probabilities(self._scores(utterance))
            wins += np.bincount(frames.argmax(axis=1), minlength=len(wins))
            if wins.sum() >= _FRAMES_TO_JUDGE and wins[0] < _RARE * wins.sum() and 2 * wins[2:].max() > wins.sum():
                raise LrlmError(
                    f"the labels do not fit {self.name}: {self._labels.letters[wins[2:].argmax()]!r} wins most frames, "
                    "as the blank should. Give them in the order of the recogniser's own vocab.json"
                )
            yield frames
