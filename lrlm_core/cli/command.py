"""What the commands share: their form, their common options, and how they print."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from lrlm_core._support import files
from lrlm_core.errors import LrlmError


class Command(NamedTuple):
    # Takes the parser and the arguments to come. With None, `run` gets those arguments as they are.
    add_arguments: Callable[[ArgumentParser, Sequence[str]], None] | None
    run: Callable[..., int | None]


def add_settings(parser: Any, kind: Any) -> None:
    """An option for each field of a `Settings` class."""
    for entry in fields(kind):
        rule = entry.metadata
        flag = "--" + entry.name.replace("_", "-")
        if rule["kind"] is bool:
            parser.add_argument(flag, action=BooleanOptionalAction, help=rule["help"])
        else:
            default = "" if entry.default is None else f" (default: {entry.default})"
            parser.add_argument(flag, type=rule["kind"], choices=rule["choices"] or None, help=rule["help"] + default)


def add_text_options(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="of the text files (default: utf-8)")
    parser.add_argument(
        "--as-is", action="store_true", help="accept text that seems not to be prepared like the model's"
    )


def check_output(output: str, *texts: str | None) -> None:
    files.check_writable(output)
    for text in texts:
        if text and Path(output).is_file() and Path(text).is_file() and Path(output).samefile(text):
            raise LrlmError(f"the output would replace {text}, which is an input; choose another name")


def show(lines: Iterable[str]) -> None:
    """Results go to standard output, as UTF-8."""
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    sys.stdout.buffer.flush()


def tell(message: str) -> None:
    print(message, file=sys.stderr)
