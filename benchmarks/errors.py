"""Whether fewer bits per character mean fewer words wrong, in a study of Mboshi speech."""

from collections.abc import Iterator

from benchmarks.measure import Bench, Row
from lrlm_core.study.report.wording import model_label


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
    (counts,) = bench.rows("errors", "speech_agreement")
    yield Row(
        "Pairs in which the model with fewer bits makes clearly fewer errors",
        f"{counts['agree']} of {counts['pairs']}",
        f"{counts['disagree']} in which it makes clearly more",
        "",
    )
