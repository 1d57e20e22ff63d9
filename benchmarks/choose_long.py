"""`lrlm choose` for an hour, on a text so small that it takes over a hundred networks to fill it."""

from collections.abc import Iterator

from benchmarks.choose import chosen, write_small
from benchmarks.measure import Bench, Row


def run(bench: Bench) -> Iterator[Row]:
    return chosen(bench, "Xitsonga, 10,000 words", "small-60", write_small(bench), 60)
