"""Threads for kernels that release the GIL. No result depends on how many there are."""

import os
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

lazy from threadpoolctl import threadpool_limits

MOST_THREADS = 8  # The kernels are bound by memory beyond this.


def cores() -> int:
    """The cores to use: those that this process may run on, or fewer if OMP_NUM_THREADS says so."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(available, int(asked) if asked.isdigit() else MOST_THREADS))


def in_order[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], use: Callable[[Result], object]
) -> None:
    """For results too large to hold all at once: each thread waits for its turn, and then uses its own."""
    turns, done, has_failed = threading.Condition(), 0, False

    def take_turn(numbered: tuple[int, Item]) -> None:
        nonlocal done, has_failed
        try:
            result = work(numbered[1])
            with turns:
                turns.wait_for(lambda: done == numbered[0] or has_failed)
            if not has_failed:
                use(result)
        except BaseException:
            has_failed = True
            raise
        finally:
            with turns:
                done += 1
                turns.notify_all()

    run_all(take_turn, enumerate(items))


def run_all[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> list[Result]:
    """`map` on threads, this one among them. If items fail, the earliest one's error is raised."""
    numbered = list(enumerate(items))
    waiting = iter(numbered)
    results: dict[int, Result] = {}
    errors: dict[int, BaseException] = {}

    def drain(_: int) -> None:
        for index, item in waiting:
            try:
                results[index] = work(item)
            except BaseException as error:
                errors[index] = error
            if errors:
                return

    run_together(drain, min(threads or cores(), len(numbered)))
    if errors:
        raise errors[min(errors)]
    return [results[index] for index, _ in numbered]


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


def one_blas_thread() -> AbstractContextManager[object]:
    """Keep BLAS from starting threads of its own, which are slower on small products and change the last bits."""
    return threadpool_limits(1, "blas")
