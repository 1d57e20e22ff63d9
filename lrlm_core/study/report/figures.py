"""Figures with a panel for each corpus, so that they read as well with one as with eleven. They compute nothing."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

_PLAIN = FuncFormatter(lambda value, _: f"{value:,.6g}")
_LONGEST_TITLE = 26
_PLACES: dict[str, int] = {}  # Of the corpora, in the config.
_MARKERS = "osD^vPX"
_COLOURS = ["#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc", "#ca9161", "#949494"]  # Safe for the colour-blind.


def set_style(corpora: Sequence[str] = ()) -> None:
    """Names are drawn as they are, never as mathematics, and PDFs embed fonts that journals accept."""
    sizes = dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize"], 10.5)
    sizes |= dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 9.7)
    own = {"text.parse_math": False, "pdf.fonttype": 42, "font.family": "DejaVu Sans"}
    _PLACES.update({name: number for number, name in enumerate(corpora, 1)})
    matplotlib.style.use(["seaborn-v0_8-whitegrid", "seaborn-v0_8-paper", sizes, own])


def _has_font_for(character: str) -> bool:
    """If only another installed font has it, that joins those in use."""
    for name in dict.fromkeys([*matplotlib.rcParams["font.family"], *sorted(fontManager.get_font_names())]):
        file = fontManager.findfont(FontProperties(family=[name]))
        if not name.startswith("Last Resort") and get_font(file).get_char_index(ord(character)):
            matplotlib.rcParams["font.family"] = list(dict.fromkeys([*matplotlib.rcParams["font.family"], name]))
            return True
    return False


def _titles(rows: pd.DataFrame) -> dict[str, str]:
    """The corpora's names, cut to fit. One that no font can draw goes by its place in the config."""
    titles = {}
    for number, name in enumerate(rows["corpus"].unique(), 1):
        short = name if len(name) <= _LONGEST_TITLE else f"{name[: _LONGEST_TITLE - 9]}…{name[-8:]}"
        titles[name] = short if all(map(_has_font_for, short)) else f"corpus {_PLACES.get(name, number)}"
    return titles


def _look(index: int) -> dict[str, Any]:
    """Of a series."""
    colour, marker = _COLOURS[index % len(_COLOURS)], _MARKERS[index % len(_MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 5, "markeredgewidth": 0}


def _series(rows: pd.DataFrame, column: str | None, names: Sequence[Any]) -> list[tuple[int, Any, pd.DataFrame]]:
    parts = ((index, name, rows[rows[column] == name] if column else rows) for index, name in enumerate(names))
    return [part for part in parts if len(part[2])]


def _bounds(rows: pd.DataFrame, value: str) -> tuple[Any, Any]:
    """Of the error bars: the standard error where the table has one, or else its interval."""
    if "standard_error" in rows:
        return rows[value] - rows["standard_error"], rows[value] + rows["standard_error"]
    return (rows["low"], rows["high"]) if "low" in rows and value == "percent" else (rows[value], rows[value])


def _plain_log(axis: Any, low: float, high: float) -> None:
    ticks = (1, 2, 5) if high / low < (300 if axis.axis_name == "y" else 40) else (1,)
    axis.set_major_locator(LogLocator(subs=ticks) if high / low > 6 else MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(_PLAIN)
    axis.set_minor_formatter(NullFormatter())


def _panels(
    rows: pd.DataFrame,
    draw: Callable[[Axes, pd.DataFrame], None],
    labels: tuple[str, str],
    height: float,
    shared_y: bool,
) -> Figure:
    count = len(titles := _titles(rows))
    columns = count if count <= 3 else 2 if count == 4 and not shared_y else 4
    lines = math.ceil(count / columns)
    figure = Figure(
        (5.5 if count == 1 else 9, 0.7 + lines * height * (1 if columns > 3 or shared_y else 1.2)), layout="constrained"
    )
    panels = figure.subplots(lines, columns, squeeze=False, sharey=shared_y).ravel()
    legend: dict[str, Any] = {}
    for panel, (corpus, own) in zip(panels, rows.groupby("corpus", sort=False), strict=False):
        draw(panel, own)
        panel.set(title=titles[str(corpus)], xlabel="", ylabel="")
        handles, names = panel.get_legend_handles_labels()
        legend |= dict(zip(names, handles, strict=True))
    for spare in panels[count:]:
        spare.remove()
    figure.supxlabel(labels[0], size="medium")
    figure.supylabel(labels[1], size="medium")
    if len(legend) > 1:
        figure.legend(
            legend.values(),
            legend.keys(),
            loc="outside upper center",
            ncols=min(len(legend), 3 * columns),
            frameon=False,
        )
    return figure


def lines(
    rows: pd.DataFrame, x: str, y: str, labels: tuple[str, str], series: str | None = None, log: str = ""
) -> Figure:
    """A line for each value of `series`, with error bars. `log` holds the letters of the axes that are logarithmic."""
    rows = rows[np.isfinite(rows[y])]
    names = list(rows[series].unique()) if series else [None]

    def draw(panel: Axes, own: pd.DataFrame) -> None:
        for index, name, line in _series(own.sort_values(x, kind="stable"), series, names):
            panel.plot(line[x], line[y], label=name, **_look(index))
            panel.vlines(line[x], *_bounds(line, y), color=_look(index)["color"], linewidth=1)
        for letter, column, axis in (("x", x, panel.xaxis), ("y", y, panel.yaxis)):
            if letter in log:
                panel.set(**{f"{letter}scale": "log"})
                _plain_log(axis, own[column].min(), own[column].max())
        if (ticks := own[x].unique()).size <= 6 and "x" not in log:
            panel.xaxis.set_ticks(ticks)
            panel.xaxis.set_major_formatter(_PLAIN)
            panel.xaxis.set_minor_locator(NullLocator())

    return _panels(rows, draw, labels, 2.1, shared_y=False)


def _dots(
    panel: Axes, rows: pd.DataFrame, x: str, y: str, order: list[Any], series: str | None, names: list[Any]
) -> None:
    for index, name, own in _series(rows, series, names):
        places = own[y].map(order.index) + min(0.2, 0.6 / len(names)) * (index - (len(names) - 1) / 2)
        panel.hlines(places, *_bounds(own, x), color=_look(index)["color"], linewidth=1)
        panel.plot(own[x], places, linestyle="none", label=name, **_look(index))
    panel.set_yticks(range(len(order)), order)
    panel.set_ylim(len(order) - 0.5, -0.5)


def dots(
    rows: pd.DataFrame,
    x: str,
    y: str,
    label: str,
    series: str | None = None,
    order: Sequence[str] | None = None,
    zero: bool = False,
) -> Figure:
    """A line of dots for each value of `y`, with error bars. `zero` draws a line there."""
    rows = rows[np.isfinite(rows[x])]
    shown = [value for value in order or rows[y].unique() if rows[y].eq(value).any()]
    names = list(rows[series].unique()) if series else [None]

    def draw(panel: Axes, own: pd.DataFrame) -> None:
        _dots(panel, own, x, y, shown, series, names)
        panel.xaxis.set_major_locator(MaxNLocator(3, prune="both", min_n_ticks=3))
        if zero:
            panel.axvline(0, color="0.2", linewidth=1)

    figure = _panels(rows, draw, (label, ""), 0.6 + 0.24 * len(shown), shared_y=True)
    figure.set_figwidth(max(figure.get_figwidth(), 3.5 + 0.085 * max(map(len, shown), default=0)))  # Room for names.
    return figure


def intervals(rows: pd.DataFrame, x: str, label: str, series: str) -> Figure:
    """A line for each corpus, with a dot for each series and a bar from its `low` to its `high`, beside zero."""
    titles, corpora, names = _titles(rows), list(rows["corpus"].unique()), list(rows[series].unique())
    figure = Figure((7.5, 1.1 + 0.36 * len(corpora)), layout="constrained")
    panel = figure.subplots()
    _dots(panel, rows, x, "corpus", corpora, series, names)
    panel.set_yticklabels(titles.values())
    panel.axvline(0, color="0.2", linewidth=1)
    panel.set_xlabel(label)
    panel.set_yticks(np.arange(len(corpora)) + 0.5, minor=True)
    panel.grid(False, axis="y")
    panel.grid(True, "minor", "y")
    figure.legend(loc="outside upper center", ncols=len(names), frameon=False)
    return figure
