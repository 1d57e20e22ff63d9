"""`lrlm choose` for an hour: on a text so small that it takes a hundred networks to fill it, and on a large one."""

from collections.abc import Iterator

from benchmarks.choose import small_and_large
from benchmarks.measure import Bench, Row


def run(bench: Bench) -> Iterator[Row]:
    return small_and_large(bench, 60)
