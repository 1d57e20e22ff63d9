"""Whether fewer bits per character mean fewer words wrong, in a study of Mboshi speech."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import LRLM, Bench, Row
from benchmarks.speech import WORDS_WRONG, decoding_options
from lrlm_core.study.report.wording import model_label

_MODELS = "results/errors/models/Mboshi"


def _led_by_an_ngram(bench: Bench, folder: Path) -> Row:
    """The n-gram has too little weight to change the ranking, but leads the search."""
    bench.run(f"{LRLM} mix {_MODELS}/subword-lstm.lm {_MODELS}/subword-ngram.lm --weights 0.999999 0.000001 -o led.lm")
    run = bench.run(f"{LRLM} decode led.lm {decoding_options(folder)} 2>&1 >/dev/null")
    return Row("subword LSTM, with the n-gram leading the search", f"{run.number(WORDS_WRONG):.1f}% wrong", "", "")


def run(bench: Bench) -> Iterator[Row]:
    folder = bench.data.parent / "speech"
    speech = {"emissions": folder / "test.npz", "tune": folder / "tune.npz", "labels": folder / "vocab.json"}
    references = [folder / f"{part}.references.txt" for part in ("test", "tune")]
    bench.study(
        {
            "name": "errors",
            "preset": "own",
            "corpora": [
                {"name": "Mboshi", "path": folder / "train.txt", "speech": speech | {"references": references}}
            ],
            "split": {"holdout": True},
            "subwords": {"units": ["bpe:300", "char"], "orders": [4, 6, 8, 10], "hidden": 100},
            "neural": True,
            "interpolation": True,
            "models": [
                {"name": "character", "family": "ngram", "unit": "char", "order": [2, 3, 4]},
                {"name": "word-trigram", "family": "ngram", "order": 3},
            ],
        }
    )
    for row in sorted(bench.rows("errors", "speech"), key=lambda row: row["bits_per_character"] or float("inf")):
        bits = f"{row['bits_per_character']:.3f} bits" if row["bits_per_character"] else ""
        gap = "" if row["model"] == row["baseline"] else "{points:+.1f} points [{low:+.1f}, {high:+.1f}]".format(**row)
        yield Row(model_label(row["model"]), f"{row['word_error_rate']:.1%} wrong", bits, gap)
    yield _led_by_an_ngram(bench, folder)
    (counts,) = bench.rows("errors", "speech_agreement")
    yield Row(
        "Pairs in which the model with fewer bits makes clearly fewer errors",
        f"{counts['agree']} of {counts['pairs']}",
        f"{counts['disagree']} in which it makes clearly more",
        "",
    )
