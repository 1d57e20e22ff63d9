"""The report as its notebook builds it: each call shows a part, and `finish` writes them all as one page."""

import base64
import io
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from IPython.display import HTML, display
from matplotlib.figure import Figure as Drawing

from lrlm_core._support import files
from lrlm_core.errors import LrlmError
from lrlm_core.study.analysis.results import Results
from lrlm_core.study.report import exports, figures
from lrlm_core.study.report.blocks import Figure, Listing, Section, Table
from lrlm_core.study.report.wording import listing
from lrlm_core.study.running import paths

_PIXELS_PER_INCH, _SHARPNESS = 100, 1.6


class Outline(Results):
    """The sections of a report, gathered but not shown. A study's summary is made from this."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.sections: dict[str, Section] = {}
        self.published_tables: dict[str, pd.DataFrame] = {}
        self.published_figures: dict[str, tuple[str, Drawing]] = {}
        figures.set_style([corpus["name"] for corpus in self.config["corpora"]])

    def read(self, file: str, publish: bool = False) -> pd.DataFrame:
        """A CSV file, by its path within the results folder. With `publish`, it also goes into the study's summary."""
        rows = super().read(file)
        if publish:
            self.published_tables[Path(file).name] = rows.copy()
        return rows

    def section(
        self,
        name: str,
        title: str,
        findings: Sequence[str] = (),
        text: Sequence[str] = (),
        leads: bool = False,
        notices: Sequence[str] = (),
    ) -> None:
        """Start a section. Its `findings` are also listed at the top of the report, first of all if it `leads`."""
        blocks = self.sections[name].blocks if name in self.sections else {}
        self.sections[name] = self._section = Section(title, findings, text, leads, notices, blocks)

    def table(self, name: str, caption: str, cells: pd.DataFrame, prose: bool = False) -> None:
        """Add a table of text, whose index is its first column. With `prose`, its cells are phrases."""

    def figure(self, name: str, caption: str, drawing: Drawing, publish: bool = False) -> None:
        """Add any matplotlib figure. With `publish`, it also goes into the study's summary."""
        if publish:
            self.published_figures[f"{name}.png"] = caption, drawing

    def listing(self, name: str, text: str) -> None:
        """Add preformatted text, folded away under its name."""

    @property
    def with_findings(self) -> dict[str, Section]:
        ordered = sorted(self.sections.items(), key=lambda item: not item[1].leads)
        return {name: section for name, section in ordered if section.findings}


class Report(Outline):
    def __init__(self, results: str) -> None:
        """A notebook that runs within a results folder reports on that one, and any other on `results`."""
        here = Path.cwd()
        within = [
            folder
            for folder in here.parents
            if (folder / paths.RECORD).exists() and here.is_relative_to(folder / paths.REPORT)
        ]
        if not (within or Path(results, paths.RECORD).exists()):
            raise LrlmError(f"{results} holds no study's results; set `results` in the first cell to their folder")
        super().__init__(within[0] if within else Path(results))
        self._output = here if within else self.folder / paths.REPORT
        for kind in ("tables", "figures"):
            (self._output / kind).mkdir(parents=True, exist_ok=True)
        source = Path(__file__).with_suffix(".html.jinja").read_text(encoding="utf-8")
        environment = jinja2.Environment(autoescape=True, trim_blocks=True)
        environment.globals.update(grid=exports.grid, base64=lambda data: base64.b64encode(data).decode())
        self._macros: Any = environment.from_string(source).module
        display(HTML(self._top()))

    def _top(self) -> str:
        corpora = self.config["corpora"]
        made = [corpus["name"] for corpus in corpora if any(source["generate"] for source in corpus["sources"])]
        names = listing(corpus["name"] for corpus in corpora) if len(corpora) <= 4 else f"{len(corpora)} corpora"
        return self._macros.title(self.config["name"], names, made and listing(made))

    def _add(self, block: Table | Figure | Listing) -> None:
        """A cell that is run again replaces its own blocks, in whichever section they are."""
        key = type(block), block.name
        section = next((section for section in self.sections.values() if key in section.blocks), self._section)
        section.blocks[key] = block
        display(HTML(self._html(block, self._numbers()[key])))

    def _numbers(self) -> dict[tuple[type, str], int]:
        counters = {kind: count(1) for kind in (Table, Figure, Listing)}
        return {key: next(counters[key[0]]) for section in self.sections.values() for key in section.blocks}  # type: ignore[index]

    def _html(self, block: Table | Figure | Listing, number: int) -> str:
        return getattr(self._macros, type(block).__name__.lower())(block, number)

    def section(
        self,
        name: str,
        title: str,
        findings: Sequence[str] = (),
        text: Sequence[str] = (),
        leads: bool = False,
        notices: Sequence[str] = (),
    ) -> None:
        super().section(name, title, findings, text, leads, notices)
        display(HTML(self._macros.heading(name, self._section)))

    def table(self, name: str, caption: str, cells: pd.DataFrame, prose: bool = False) -> None:
        exports.write(block := Table(name, caption, cells, prose), self._output / "tables")
        self._add(block)

    def figure(self, name: str, caption: str, drawing: Drawing, publish: bool = False) -> None:
        drawing.savefig(image := io.BytesIO(), format="png", dpi=_PIXELS_PER_INCH * _SHARPNESS)
        drawing.set_layout_engine("none")  # It is laid out now, and that is most of the time of drawing it.
        with files.replacing(self._output / "figures" / f"{name}.pdf") as stream:
            drawing.savefig(stream, format="pdf", metadata={"CreationDate": None})
        self._add(Figure(name, caption, image.getvalue(), round(_PIXELS_PER_INCH * drawing.get_figwidth())))

    def listing(self, name: str, text: str) -> None:
        self._add(Listing(name, text))

    def finish(self) -> None:
        """Write index.html, which needs no other file and no network. The findings follow the verdict there."""
        findings = self._macros.findings(self.with_findings)
        display(HTML(findings))
        parts, numbers = [self._top()], self._numbers()
        for name, section in self.sections.items():
            if name != "verdict" and findings not in parts:
                parts.append(findings)
            parts.append(self._macros.heading(name, section))
            parts += (self._html(block, numbers[key]) for key, block in section.blocks.items())
        files.write_text(self._output / "index.html", self._macros.page(f"lrlm study: {self.config['name']}", parts))
