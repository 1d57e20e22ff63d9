"""A report's table as CSV and as LaTeX, with its text kept as text."""

import re
from pathlib import Path

from lrlm_core._support import files
from lrlm_core.study import csv_files
from lrlm_core.study.report.blocks import Table

_COLUMN_CHARACTERS = 55
_FOR_PDFLATEX = re.compile("[ -~“”‘’À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]*")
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
    """A wide table spans both columns of an article, and any table is shrunk if it would still not fit."""
    cells = grid(table)
    heading, *rows = (" & ".join(cell.translate(_LATEX) for cell in row) + r" \\" for row in cells)
    caption, labels, count = table.caption.translate(_LATEX), table.cells.index.nlevels, len(table.cells.columns)
    columns = "l" * labels + (f"p{{{0.75 / count:.2f}\\linewidth}}" if table.prose else "r") * count
    width = sum(2 + max(map(len, column)) for column in zip(*cells, strict=True))
    kind = "table*" if width > _COLUMN_CHARACTERS else "table"
    is_plain = _FOR_PDFLATEX.fullmatch("".join([caption, heading, *rows]))
    lines = [
        r"% Compile with pdfLaTeX or LuaLaTeX. Needs \usepackage{booktabs,graphicx}."
        if is_plain
        else r"% Compile with LuaLaTeX. Needs \usepackage{booktabs,graphicx,fontspec}, and a font with these letters.",
        rf"\begin{{{kind}}}",
        r"\centering\small" + ("" if is_plain else r"\IfFontExistsTF{FreeSerif}{\fontspec{FreeSerif}}{}"),
        rf"\caption{{{caption}}}",
        rf"\label{{tab:{table.name.replace('_', '-')}}}",
        rf"\sbox0{{\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}}",
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def write(table: Table, folder: Path) -> None:
    files.write_text(folder / f"{table.name}.tex", latex(table))
    csv_files.write_lines(folder / f"{table.name}.csv", grid(table))
