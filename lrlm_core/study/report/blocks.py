"""What a section of the report is made of. All text is plain: markup is added, and text escaped, when it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd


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
    png: bytes
    width: int  # In the page's pixels.


@dataclass
class Listing:
    name: str
    text: str


@dataclass
class Section:
    title: str
    findings: Sequence[str]  # Shown here, and at the top of the report.
    text: Sequence[str]
    leads: bool  # Whether its findings come first there.
    notices: Sequence[str] = ()  # What undermines it, shown before all else.
    blocks: dict[tuple[type, str], Table | Figure | Listing] = field(default_factory=dict)
