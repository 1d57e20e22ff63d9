"""Figures with a panel for each corpus, so that they read as well with one as with eleven."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, NullLocator

from lrlm_core.study.analysis.results import standard_error

_PLAIN = FuncFormatter(lambda value, _: f"{value:,.6g}")
_MARKERS = "osD^vPX"


def set_style() -> None:
    """Names are drawn as they are, never as mathematics, and PDFs embed fonts that journals accept."""
    sns.set_theme("paper", "whitegrid", "colorblind", font_scale=1.1, rc={"text.parse_math": False, "pdf.fonttype": 42})


def _error_bar(values: Any) -> tuple[float, float]:
    return np.mean(values) - standard_error(values), np.mean(values) + standard_error(values)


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
    count = rows["corpus"].nunique()
    columns = count if count <= 3 else 2 if count == 4 and not shared_y else 4
    lines = math.ceil(count / columns)
    figure = Figure(
        (5.5 if count == 1 else 9, 0.7 + lines * height * (1 if columns > 3 or shared_y else 1.2)), layout="constrained"
    )
    panels = figure.subplots(lines, columns, squeeze=False, sharey=shared_y).ravel()
    legend: dict[str, Any] = {}
    for panel, (corpus, own) in zip(panels, rows.groupby("corpus", sort=False), strict=False):
        draw(panel, own)
        panel.set(title=corpus, xlabel="", ylabel="")
        handles, names = panel.get_legend_handles_labels()
        legend |= dict(zip(names, handles, strict=True))
        if panel.get_legend():
            panel.legend().remove()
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
    """Means over rounds with their standard errors. `log` holds the letters of the axes that are logarithmic."""
    rows = rows[np.isfinite(rows[y])]
    order = list(rows[series].unique()) if series else None
    styles: dict[str, Any] = (
        {"hue": series, "style": series, "hue_order": order, "style_order": order, "dashes": False} if series else {}
    )
    markers = {"markers": list(_MARKERS[: len(order)])} if order else {"marker": "o"}
    styles |= {"markersize": 5, "markeredgewidth": 0}

    def draw(panel: Axes, own: pd.DataFrame) -> None:
        sns.lineplot(
            own, x=x, y=y, errorbar=_error_bar, err_style="bars", err_kws={"capsize": 2}, ax=panel, **styles, **markers
        )
        for letter, column, axis in (("x", x, panel.xaxis), ("y", y, panel.yaxis)):
            if letter in log:
                panel.set(**{f"{letter}scale": "log"})
                _plain_log(axis, own[column].min(), own[column].max())
        if (ticks := own[x].unique()).size <= 6 and "x" not in log:
            panel.xaxis.set_ticks(ticks)
            panel.xaxis.set_major_formatter(_PLAIN)
            panel.xaxis.set_minor_locator(NullLocator())

    return _panels(rows, draw, labels, 2.1, shared_y=False)


def dots(rows: pd.DataFrame, x: str, y: str, label: str, series: str | None = None) -> Figure:
    """A line of dots for each value of `y`: means over rounds with their standard errors."""
    rows = rows[np.isfinite(rows[x])]
    order, count = list(rows[y].unique()), rows[series].nunique() if series else 1

    def draw(panel: Axes, own: pd.DataFrame) -> None:
        styles = {"hue": series, "markers": list(_MARKERS[:count]), "dodge": 0.45} if count > 1 else {}
        sns.pointplot(
            own, x=x, y=y, order=order, orient="y", errorbar=_error_bar, linestyle="none", markersize=3.5,
            err_kws={"linewidth": 1}, ax=panel, **styles,
        )  # fmt: skip
        panel.grid(axis="y", visible=True)
        panel.xaxis.set_major_locator(MaxNLocator(3, prune="both", min_n_ticks=3))

    return _panels(rows, draw, (label, ""), 0.6 + 0.24 * len(order), shared_y=True)


def intervals(rows: pd.DataFrame, x: str, label: str, series: str) -> Figure:
    """A line for each corpus, with a dot for each series and a bar from its `low` to its `high`, beside zero."""
    corpora, names = list(rows["corpus"].unique()), list(rows[series].unique())
    figure = Figure((7.5, 1.1 + 0.36 * len(corpora)), layout="constrained")
    panel = figure.subplots()
    for index, (name, marker) in enumerate(zip(names, _MARKERS, strict=False)):
        own = rows[rows[series] == name]
        places = own["corpus"].map(corpora.index) + 0.15 * (index - (len(names) - 1) / 2)
        panel.hlines(places, own["low"], own["high"], color=f"C{index}", linewidth=1)
        panel.plot(own[x], places, marker, color=f"C{index}", markersize=4.5, markeredgewidth=0, label=name)
    panel.axvline(0, color="0.2", linewidth=1)
    panel.set(xlabel=label, ylim=(len(corpora) - 0.5, -0.5))
    panel.set_yticks(range(len(corpora)), corpora)
    panel.set_yticks(np.arange(len(corpora)) + 0.5, minor=True)
    panel.grid(False, axis="y")
    panel.grid(True, "minor", "y")
    figure.legend(loc="outside upper center", ncols=len(names), frameon=False)
    return figure
