"""Sizes beyond which lrlm refuses at once. Each is well above what an under-resourced corpus needs."""

from lrlm_core.errors import LrlmError

ORDER = 32
VOCABULARY = 20_000_000
TEXT_BYTES = 2_000_000_000  # Keeps every token position within 32 bits.
HIDDEN_UNITS = 8192


def require_at_most(value: int, limit: int, what: str) -> None:
    if value > limit:
        raise LrlmError(f"{what} is {value:,}, and the limit is {limit:,}")
