"""What `lrlm choose` finds, how well it keeps to its minutes, and how quickly its models answer a key."""

import csv
import json
import shlex
from collections.abc import Iterator

from benchmarks.measure import LRLM, Bench, Row
from benchmarks.ngram import write_artificial


def _table(bench: Bench, name: str) -> str:
    return shlex.quote(str(bench.data.parent / "tables" / f"{name}.tsv"))


def _results(bench: Bench, name: str, table: str) -> list[dict[str, str]]:
    return list(csv.DictReader((bench.scratch / "results" / name / "tables" / f"{table}.csv").read_text().splitlines()))


def _chosen(
    bench: Bench, label: str, name: str, text: str, minutes: float, target: float | None = None
) -> Iterator[Row]:
    """Its time, and its gain over the best modified Kneser-Ney n-gram."""
    taken = bench.run(f"{LRLM} choose {text} --minutes {minutes} -o {name}.yaml").seconds / 60
    figures = f"{taken:.1f} min", f"{minutes} min", f"{taken / minutes - 1:+.0%}"
    yield Row(f"{label}: time", *figures, "within 20%", abs(taken / minutes - 1) <= 0.2)
    rows = _results(bench, name, "final")
    own, usual = (
        float(next(row for row in rows if row[column] == value)["bits_per_character"])
        for column, value in (("best", "True"), ("model", "kneser-ney"))
    )
    yield _gain(f"{label}: bits per character", own, usual, target)


def _gain(label: str, own: float, usual: float, target: float | None) -> Row:
    row = Row(label, f"{own:.3f}", f"{usual:.3f}", f"{own / usual - 1:+.1%}")
    return row._replace(target=f"{-target:.0%}", met=own <= usual * (1 - target)) if target else row


def news(bench: Bench) -> Iterator[Row]:
    train, valid, test = (_table(bench, f"xho.{part}") for part in ("train", "dev", "test"))
    yield from _chosen(bench, "isiXhosa news", "xho", f"{train} --valid {valid} --test {test}", 15, 0.13)
    yield from _using(bench, test)


def _using(bench: Bench, test: str) -> Iterator[Row]:
    adapted = next(row for row in _results(bench, "xho", "adapting") if row["baseline"] == "kneser-ney")
    own, label = float(adapted["bits_per_character"]), f"isiXhosa news: adapting, on {int(adapted['words']):,} words"
    yield _gain(label, own, own - float(adapted["difference"]), 0.16)
    best, ngram = (f"results/xho/models/xho/{name}.lm" for name in ("best", "chosen-ngram"))
    for label, model, target in (("the mixture", best, 5), ("the subword n-gram", ngram, 0.5)):
        typed = json.loads(bench.run(f"{LRLM} keyboard {model} {test} --words 600 --json").lines[-1][1])
        each, saved = typed["milliseconds_per_key"], f"{typed['keystrokes_saved']:.1%} of keys saved"
        yield Row(f"isiXhosa news: a key, with {label}", f"{each:.2g} ms", "", saved, f"{target} ms", each <= target)


def budgets(bench: Bench) -> Iterator[Row]:
    lines = (bench.data / "tso.train.txt").read_text().splitlines(True)
    (bench.scratch / "small.txt").write_text("".join(lines[:900]))
    large, _ = write_artificial(bench, 3_000_000, 1000)
    for label, name, text, minutes in (
        ("Xitsonga, 10,000 words", "small", "small.txt", 2),
        ("Artificial, 3M words", "large", large, 2),
        ("Hausa news, 2 min", "hau", _table(bench, "hau.dev"), 2),
        ("Hausa news, 5 min", "hau", _table(bench, "hau.dev"), 5),
        ("Amharic news, 2 min", "amh", _table(bench, "amh.dev"), 2),
        ("Amharic news, 5 min", "amh", _table(bench, "amh.dev"), 5),
    ):
        yield from _chosen(bench, label, f"{name}-{minutes}", text, minutes)


def run(bench: Bench) -> Iterator[Row]:
    yield from news(bench)
    yield from budgets(bench)
