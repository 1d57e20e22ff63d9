"""Sizes beyond which lrlm refuses at once. Each is well above what an under-resourced corpus needs."""

lazy import os
lazy import resource
lazy from contextlib import suppress
lazy from pathlib import Path

from lrlm_core.errors import LrlmError

ORDER = 32
VOCABULARY = 20_000_000
TEXT_BYTES = 2_000_000_000  # Keeps every token position within 32 bits.
HIDDEN_UNITS = 8192
FRAMES = 200_000  # Of one utterance: over an hour.


def require_at_most(value: int, limit: int, what: str) -> None:
    if value > limit:
        raise LrlmError(f"{what} is {value:,}, and the limit is {limit:,}")


def memory() -> float:
    """The most bytes that this process can have: by the machine, its own limits, and its container's or job's."""
    bounds = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    bounds += (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    with suppress(OSError):
        group = Path("/sys/fs/cgroup", Path("/proc/self/cgroup").read_text().rpartition(":/")[2].strip())
        stated = ((folder / "memory.max") for folder in (group, *group.parents))
        bounds += (int(text) for file in stated if file.exists() and (text := file.read_text().strip()).isdigit())
    return min(bound for bound in bounds if bound > 0)


def require_memory(needed: float, what: str) -> None:
    """`needed` is a low estimate in bytes, so that only what cannot fit is refused."""
    if needed > 2e8 and needed > (there := memory()):
        raise LrlmError(
            f"{what} would run out of memory: it needs at least {needed / 1e9:.1f} GB, and there is "
            f"{there / 1e9:.1f} GB. Allow it more, or use less text or a smaller model"
        )
