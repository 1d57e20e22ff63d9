"""`lrlm prepare`."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from lrlm_core._support import files
from lrlm_core.cli.command import Command, add_settings, check_output, show, tell
from lrlm_core.text import reading
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.raw import prepare


def _prepare_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("raw", nargs="+", help="files, folders or globs; - is standard input")
    parser.add_argument("-o", "--output", metavar="TEXT", help="default: standard output")
    parser.add_argument("--encoding", metavar="NAME", help="of the raw files (default: utf-8)")
    add_settings(parser, Preparation)


def _prepare(raw: Sequence[str], output: str = "-", encoding: str = "utf-8", **options: Any) -> None:
    documents = [document for source in raw for document in reading.read(source, encoding)]
    if output != "-":
        check_output(output, *(document.name for document in documents))
    prepared = prepare(documents, Preparation(**options))
    if output == "-":
        show(prepared.tokens.lines())
    else:
        files.write_text(output, prepared.tokens.text())
    tell(prepared.summary())


PREPARE = Command(_prepare_arguments, _prepare)
