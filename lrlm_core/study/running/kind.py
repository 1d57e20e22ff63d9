"""A kind of job, from which the workflow makes a rule, and what one job of that kind needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Concatenate, Literal, NamedTuple

from lrlm_core.model import Cost

_SHORT = 60  # Seconds. A shorter job would spend longer in a cluster's queue than running.
MEMORY_MARGIN = 1.5  # A job asks for this many times its estimate, since a cluster kills one that takes more.


@dataclass(frozen=True)
class Kind[**Arguments]:
    """The function gets the path to write, then its inputs and settings by name. It may write more files beside it."""

    rule: str
    function: Callable[Concatenate[Path, Arguments], None]
    output: str  # Within the results folder, with {wildcards}.
    local: bool = False  # Whether it runs on a cluster's login node.
    priority: int = 0
    bundle: str | None = None  # The group in which its short jobs go to a cluster.
    trains: bool = False  # Whether the forecast counts it.
    all_code: bool = False  # Whether it runs lrlm in a further process, and so may depend on any of it.
    redone: Literal["if stale", "if missing", "always"] = "if stale"


class Needs(NamedTuple):
    cost: Cost = Cost(1, 500)
    threads: int = 1
    gpu: bool = False

    @property
    def mem_mb(self) -> int:
        return math.ceil(MEMORY_MARGIN * self.cost.megabytes)

    @property
    def runtime(self) -> int:
        """In minutes, with room for a slower CPU and a longer run."""
        return math.ceil(4 + 5 * self.cost.seconds / 60)

    @property
    def is_short(self) -> bool:
        return self.cost.seconds < _SHORT and not self.gpu
