"""Whether a fine-tuned pretrained model beats training from nothing, on a little isiZulu. No row is timed."""

from collections.abc import Iterator

from benchmarks.measure import Bench, Row
from lrlm_core.study.stages.final.analysis import against

_SENTENCES = {"train": 400, "valid": 60, "test": 150}
_SMOL = "HuggingFaceTB/SmolLM2-135M"
_FINE_TUNED = [
    {"name": "DistilGPT2", "family": "pretrained", "from": "distilbert/distilgpt2"},
    {"name": "SmolLM2-135M", "family": "pretrained", "from": _SMOL},
    {"name": "SmolLM2-135M, 2 epochs", "family": "pretrained", "from": _SMOL, "epochs": 2, "threads": 2},
]
_BASELINE = "LSTM from nothing"
_FROM_NOTHING = [
    {"name": "Character 6-gram", "family": "ngram", "unit": "char", "order": 6, "smoothing": "fitted-kneser-ney"},
    {"name": _BASELINE, "family": "lstm"},
    {"name": "Transformer from nothing", "family": "transformer"},
]


def run(bench: Bench) -> Iterator[Row]:
    for part, count in _SENTENCES.items():
        lines = (bench.data / f"zul.{part}.txt").read_text().splitlines(True)
        (bench.scratch / f"{part}.txt").write_text("".join(lines[:count]))
    corpus = {"name": "isiZulu", "path": "train.txt", "valid": "valid.txt", "test": "test.txt", "prepare": False}
    models = [*_FROM_NOTHING, *_FINE_TUNED]
    bench.study({"name": "pretrained", "preset": "own", "corpora": [corpus], "models": models, "final": {"seeds": 1}})
    rows = {row["model"]: row for row in bench.rows("pretrained", "final")}
    gaps = {row["model"]: row for row in against(bench.rows("pretrained", "differences"), _BASELINE)}
    baseline = f"{rows[_BASELINE]['bits_per_character']:.3f}, the LSTM"
    for name, row in rows.items():
        gap = (baseline, "{percent:+.1f}% [{low:+.1f}, {high:+.1f}]".format(**gaps[name])) if name in gaps else ("", "")
        yield Row(name, f"{row['bits_per_character']:.3f}", *gap)
