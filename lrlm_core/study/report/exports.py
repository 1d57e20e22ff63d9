"""A report's table as CSV and as LaTeX, with its text kept as text."""

from pathlib import Path

from lrlm_core._support import files
from lrlm_core.study import csv_files
from lrlm_core.study.report.blocks import Table

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "¦": "/"}
    | {"−": "$-$", "±": r"$\pm$", "∞": r"$\infty$", "–": "--"}
)


def grid(table: Table) -> list[list[str]]:
    """The heading and then the rows, with the index as the first columns."""
    index = table.cells.index
    heading = [*(str(name).capitalize() for name in index.names), *(str(name) for name in table.cells.columns)]
    labels = (label if isinstance(label, tuple) else (label,) for label in index)
    return [
        heading,
        *([*map(str, label), *map(str, row)] for label, row in zip(labels, table.cells.to_numpy(), strict=True)),
    ]


def latex(table: Table) -> str:
    heading, *rows = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in grid(table))
    labels, count = table.cells.index.nlevels, len(table.cells.columns)
    columns = "l" * labels + (f"p{{{0.75 / count:.2f}\\linewidth}}" if table.prose else "r") * count
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{table.caption.translate(_LATEX)}}}",
        rf"\label{{tab:{table.name.replace('_', '-')}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def write(table: Table, folder: Path) -> None:
    files.write_text(folder / f"{table.name}.tex", latex(table))
    csv_files.write_lines(folder / f"{table.name}.csv", grid(table))
