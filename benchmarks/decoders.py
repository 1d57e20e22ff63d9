"""One decoder's pass over the Mboshi test set, in a process of its own: python decoders.py NAME FOLDER BEAM.

It prints the seconds of decoding, with the model and the emissions already in memory, and the error rate.
"""

import json
import sys
import time
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

import lrlm_core
from lrlm_core.decoding.rescoring import read_table
from lrlm_core.evaluation.error_rates import error_rates

Decoder = Callable[[dict[str, Any]], list[str]]


def lrlm(labels: list[str], beam: int) -> Decoder:
    model, weights = lrlm_core.load("letters.lm"), json.loads(Path("weights.json").read_bytes())
    return lambda heard: list(lrlm_core.decode(model, heard, labels, beam=beam, **weights).best.values())


def pyctcdecode(labels: list[str], beam: int) -> Decoder:
    from pyctcdecode import build_ctcdecoder

    decoder = build_ctcdecoder(labels, "words.arpa", alpha=0.6, beta=0.0)
    return lambda heard: [decoder.decode(frames, beam_width=beam) for frames in heard.values()]


def flashlight(labels: list[str], beam: int) -> Decoder:
    from flashlight.lib.text import decoder, dictionary
    from flashlight.lib.text.decoder.kenlm import KenLM

    options = decoder.LexiconFreeDecoderOptions(beam, len(labels), 25, 2, 0, False, decoder.CriterionType.CTC)
    model = KenLM("letters.arpa", dictionary.Dictionary(labels))
    search = decoder.LexiconFreeDecoder(options, model, labels.index("|"), labels.index("<pad>"), [])

    def decode(frames: Any) -> str:
        spelt = "".join(
            labels[token] for token, _ in groupby(search.decode(frames.ctypes.data, *frames.shape)[0].tokens)
        )
        return spelt.replace("<pad>", "").replace("|", " ")

    return lambda heard: list(map(decode, heard.values()))


def main(name: str, folder: Path, beam: int) -> None:
    numbered = json.loads((folder / "vocab.json").read_bytes())
    decode = {each.__name__: each for each in (lrlm, pyctcdecode, flashlight)}[name](
        sorted(numbered, key=numbered.get), beam
    )
    heard = {utterance: frames.astype(np.float32) for utterance, frames in np.load(folder / "test.npz").items()}
    start = time.perf_counter()
    texts = decode(heard)
    seconds, references = time.perf_counter() - start, read_table(folder / "test.references.txt", "utf-8")
    print("seconds", seconds, "wrong", error_rates(texts, texts, [references[utterance] for utterance in heard]).value)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
