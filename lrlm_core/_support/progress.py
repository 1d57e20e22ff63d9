"""Progress on standard error: a bar on a terminal, and plain lines in a log."""

import math
import sys

lazy from tqdm import tqdm


def duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 5400 else f"{math.ceil(seconds / 60)} min"


class Progress:
    """Counts tokens through one pass over the training text at a time."""

    def __init__(self, shown: bool) -> None:
        self._shown = shown
        self._bar = None
        if shown and sys.stderr.isatty():
            self._bar = tqdm(total=1, unit=" tokens", unit_scale=True, leave=False)

    def start(self, label: str, tokens: int) -> None:
        if self._bar is not None:
            self._bar.set_description(label, refresh=False)
            self._bar.reset(tokens)

    def advance(self, tokens: int) -> None:
        if self._bar is not None:
            self._bar.update(tokens)

    def say(self, message: str) -> None:
        if self._bar is not None:
            self._bar.write(message, file=sys.stderr)
        elif self._shown:
            print(message, file=sys.stderr, flush=True)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
