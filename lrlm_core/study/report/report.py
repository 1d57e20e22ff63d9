"""The report as the notebook in reports/ uses it: the findings, then a section at a time."""

import base64
import io
from itertools import count
from pathlib import Path
from typing import Any

import jinja2
from IPython.display import HTML

from lrlm_core._support import files
from lrlm_core.study.analysis.results import Results
from lrlm_core.study.report import exports, figures, sections
from lrlm_core.study.report.blocks import Figure, Listing, Table
from lrlm_core.study.report.wording import listing


class Report:
    def __init__(self, folder: str) -> None:
        self.results = Results(Path(folder))
        self.sections = sections.build(self.results)
        self._tables, self._figures = (Path(folder, "report", kind) for kind in ("tables", "figures"))
        for made in (self._tables, self._figures):
            made.mkdir(parents=True, exist_ok=True)
        self._numbers = {Table: count(1), Figure: count(1)}
        source = Path(__file__).with_suffix(".html.jinja").read_text(encoding="utf-8")
        self._macros: Any = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source).module
        figures.set_style()

    def findings(self) -> HTML:
        config = self.results.config
        names = [corpus["name"] for corpus in config["corpora"]]
        made = [each["name"] for each in config["corpora"] if any(source["generate"] for source in each["sources"])]
        return HTML(str(self._macros.findings(config["name"], listing(names), made and listing(made), self.sections)))

    def section(self, name: str) -> HTML | None:
        """Nothing, if the study did not run that stage."""
        if name not in self.sections:
            return None
        section = self.sections[name]
        return HTML(str(self._macros.section(name, section, [self._block(block) for block in section.blocks])))

    def _block(self, block: str | Table | Figure | Listing) -> str:
        if isinstance(block, Table):
            exports.write(block, self._tables)
            return self._macros.table(block, next(self._numbers[Table]), exports.grid(block))
        if isinstance(block, Figure):
            drawing, image = block.draw(), io.BytesIO()
            with files.replacing(self._figures / f"{block.name}.pdf") as stream:
                drawing.savefig(stream, format="pdf", metadata={"CreationDate": None})
            drawing.savefig(image, format="png", dpi=160)
            encoded, width = base64.b64encode(image.getvalue()).decode(), round(100 * drawing.get_figwidth())
            return self._macros.figure(block, next(self._numbers[Figure]), encoded, width)
        return self._macros.listing(block) if isinstance(block, Listing) else self._macros.paragraph(block)
