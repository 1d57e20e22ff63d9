"""The report as the notebook in reports/ uses it: the findings, then a section at a time."""

import base64
import io
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import jinja2
from IPython.display import HTML

from lrlm_core import storage
from lrlm_core.study.report import (
    comparison_sections,
    corpus_sections,
    exports,
    figures,
    ngram_sections,
    rnn_sections,
    subword_sections,
)
from lrlm_core.study.report.blocks import Figure, Listing, Section, Table
from lrlm_core.study.report.results import Results
from lrlm_core.study.report.wording import listing

# In the order of their findings. Each is named after the table that it needs.
SECTIONS: list[Callable[[Results], Section]] = [
    comparison_sections.final,
    corpus_sections.corpora,
    ngram_sections.ngram,
    ngram_sections.smoothing,
    rnn_sections.rnn,
    rnn_sections.depth,
    rnn_sections.recipes,
    rnn_sections.punctuation,
    comparison_sections.interpolation,
    comparison_sections.data_size,
    subword_sections.subwords,
    subword_sections.families,
    subword_sections.learning_curves,
    subword_sections.transfer,
    subword_sections.keyboard,
    corpus_sections.cleaning,
]


class Report:
    def __init__(self, folder: str) -> None:
        self.results = Results(Path(folder))
        self.sections = {build.__name__: build(self.results) for build in SECTIONS if build.__name__ in self.results}
        self.sections["method"] = corpus_sections.method(self.results)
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
        artificial = [
            each["name"] for each in config["corpora"] if any(source["generate"] for source in each["sources"])
        ]
        return HTML(
            str(
                self._macros.findings(config["name"], listing(names), artificial and listing(artificial), self.sections)
            )
        )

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
            with storage.replacing(self._figures / f"{block.name}.pdf") as stream:
                drawing.savefig(stream, format="pdf", metadata={"CreationDate": None})
            drawing.savefig(image, format="png", dpi=160)
            width = round(100 * drawing.get_figwidth())
            return self._macros.figure(
                block, next(self._numbers[Figure]), base64.b64encode(image.getvalue()).decode(), width
            )
        return self._macros.listing(block) if isinstance(block, Listing) else self._macros.paragraph(block)
