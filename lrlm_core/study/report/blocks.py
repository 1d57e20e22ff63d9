"""What a section of the report is made of. All text is plain: markup is added, and text escaped, when it is shown."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure as Drawing


@dataclass
class Table:
    name: str  # Of its files.
    caption: str
    cells: pd.DataFrame  # Text, with the index as the first column.
    prose: bool = False  # Cells are phrases, to be set flush left and wrapped.


@dataclass
class Figure:
    name: str
    caption: str
    draw: Callable[[], Drawing]


@dataclass
class Listing:
    summary: str
    text: str


@dataclass
class Section:
    title: str
    findings: list[str] = field(default_factory=list)  # Shown here, and at the top of the report.
    blocks: list[str | Table | Figure | Listing] = field(default_factory=list)
