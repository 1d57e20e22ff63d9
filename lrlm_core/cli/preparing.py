"""`lrlm prepare`."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from lrlm_core._support import files
from lrlm_core.cli.command import Command, add_settings, tell
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.reader import Reader


def _prepare_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("raw", nargs="+", help="files, folders or globs, of text or of tables; - is standard input")
    parser.add_argument("-o", "--output", metavar="TEXT", help="default: standard output")
    add_settings(parser, Preparation, but=Reader.names())
    add_settings(parser, Reader)


def _prepare(raw: Sequence[str], output: str = "-", **options: Any) -> None:
    reader = Reader.taken_from(options)
    documents = [document for source in raw for document in reader.documents(source)]
    prepared = reader.corpus(documents, reader.preparation(**options))
    files.write_text(output, prepared.tokens.text())
    tell("\n".join(prepared.findings.lines()))


PREPARE = Command(_prepare_arguments, _prepare, ("raw", "alphabet"))
