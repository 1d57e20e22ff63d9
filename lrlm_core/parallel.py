"""Threads for kernels that release the GIL. No result depends on how many there are."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 8  # The kernels are bound by memory beyond this.


def cores() -> int:
    """The cores to use: those that this process may run on, or fewer if OMP_NUM_THREADS says so."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(available, int(asked) if asked.isdigit() else MOST_THREADS))


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """`map` on threads, holding only a few unread results at a time."""
    items = list(items)
    threads = min(threads or cores(), len(items))
    if threads <= 1:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def run_all(work: Callable[[Item], object], items: Iterable[Item], threads: int | None = None) -> None:
    deque(ordered_map(work, items, threads), maxlen=0)


def spans(total: int, size: int) -> list[tuple[int, int]]:
    """`range(total)` cut into (start, stop) pairs of at most `size`."""
    return [(start, min(start + size, total)) for start in range(0, total, size)]


def run_together(work: Callable[[int], object], count: int) -> None:
    """Call `work` with 0 to count - 1 on as many threads at once, for kernels that wait for one another."""
    others = [threading.Thread(target=work, args=(index,), daemon=True) for index in range(1, count)]
    for thread in others:
        thread.start()
    work(0)
    for thread in others:
        thread.join()
