"""An executed notebook as one page that needs no other file, no script and no network."""

from pathlib import Path

from nbconvert import HTMLExporter

from lrlm_core._support import files


def write(output: Path, notebook: Path, title: str) -> None:
    exporter = HTMLExporter(raw_template=Path(__file__).with_suffix(".html.jinja").read_text(encoding="utf-8"))
    page, _ = exporter.from_filename(str(notebook), {"title": title})
    files.write_text(output, page)
