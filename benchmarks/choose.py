"""What `lrlm choose` finds, and how well it keeps to its minutes."""

import shlex
from collections.abc import Iterator

from benchmarks.measure import LRLM, Bench, Row
from benchmarks.ngram import write_artificial


def table(bench: Bench, name: str) -> str:
    return shlex.quote(str(bench.data.parent / "tables" / f"{name}.tsv"))


def chosen(bench: Bench, label: str, name: str, text: str, minutes: float, has_targets: bool = False) -> Iterator[Row]:
    """Its time, and its gains over the best modified Kneser-Ney n-gram."""
    label, taken = (
        f"{label}, {minutes} min",
        bench.run(f"{LRLM} choose {text} --minutes {minutes} -o {name}.yaml").seconds / 60,
    )
    figures = f"{taken:.1f} min", f"{minutes} min", f"{taken / minutes - 1:+.0%}"
    yield Row(f"{label}: time", *figures, "within 20%", abs(taken / minutes - 1) <= 0.2)
    rows = bench.rows(name, "final")
    own, usual = (
        next(row for row in rows if row[column] == value)["bits_per_character"]
        for column, value in (("best", True), ("model", "kneser-ney"))
    )
    yield _gain(f"{label}: bits per character", own, usual, 0.13 * has_targets)
    if has_targets:
        adapted = next(row for row in bench.rows(name, "adapting") if row["baseline"] == "kneser-ney")
        own, label = adapted["bits_per_character"], f"{label}: adapting, on {adapted['words']:,} words"
        yield _gain(label, own, own - adapted["difference"], 0.16)


def _gain(label: str, own: float, usual: float, target: float) -> Row:
    row = Row(label, f"{own:.3f}", f"{usual:.3f}", f"{own / usual - 1:+.1%}")
    return row._replace(target=f"{-target:.0%}", met=own <= usual * (1 - target)) if target else row


def news(bench: Bench) -> Iterator[Row]:
    train, valid, test = (table(bench, f"xho.{part}") for part in ("train", "dev", "test"))
    return chosen(bench, "isiXhosa news", "xho", f"{train} --valid {valid} --test {test}", 15, has_targets=True)


def small_and_large(bench: Bench, minutes: int) -> Iterator[Row]:
    lines = (bench.data / "tso.train.txt").read_text().splitlines(True)
    (bench.scratch / "small.txt").write_text("".join(lines[:900]))
    yield from chosen(bench, "Xitsonga, 10,000 words", f"small-{minutes}", "small.txt", minutes)
    large = write_artificial(bench, 3_000_000, 1000)[0]
    yield from chosen(bench, "Artificial, 3M words", f"large-{minutes}", large, minutes)


def run(bench: Bench) -> Iterator[Row]:
    yield from small_and_large(bench, 2)
    for label, name in (("Hausa news", "hau"), ("Amharic news", "amh")):
        for minutes in (2, 10):
            yield from chosen(bench, label, f"{name}-{minutes}", table(bench, f"{name}.dev"), minutes, minutes > 2)
    yield from news(bench)
