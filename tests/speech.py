"""A made-up recogniser's output."""

import json
import string
from pathlib import Path

import numpy as np

LABELS = ["<pad>", "|", *string.ascii_lowercase, "'", "-"]


def heard(lines, name, noise=1.6, labels=LABELS):
    """Logits in which each letter has a frame and then a blank, and the references."""
    random, emissions = np.random.default_rng(len(lines)), {}
    for number, line in enumerate(lines):
        said = [index for letter in line.replace(" ", "|") for index in (labels.index(letter), 0)]
        logits = random.normal(0, noise, (len(said), len(labels)))
        logits[np.arange(len(said)), said] += np.where(said, 5.5, 9)
        emissions[f"{name}{number}"] = logits.astype(np.float32)
    return emissions, dict(zip(emissions, lines, strict=True))


def write_speech(text, count=25):
    """vocab.json, and the emissions and references of `tune` and `test`, in the working folder."""
    Path("vocab.json").write_text(json.dumps({label: index for index, label in enumerate(LABELS)}))
    for name, lines in (("tune", text.valid[:count]), ("test", text.test[:count])):
        emissions, references = heard(lines, name)
        np.savez(f"{name}.npz", **emissions)
        Path(f"{name}.references.txt").write_text("".join(f"{key} {words}\n" for key, words in references.items()))
