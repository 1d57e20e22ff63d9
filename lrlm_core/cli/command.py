"""What the commands share: their form, their common options, and how they print."""

import json
import math
import sys
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, NamedTuple

from lrlm_core._support import files
from lrlm_core.text.reading import files_behind
lazy from lrlm_core.text.reader import Reader


class Command(NamedTuple):
    # Takes the parser and the arguments to come. With None, `run` gets those arguments as they are.
    add_arguments: Callable[[ArgumentParser, Sequence[str]], None] | None
    run: Callable[..., int | None]
    reads: tuple[str, ...] = ()  # The arguments that name its inputs.
    also_writes: Callable[[dict[str, Any]], list[str]] = lambda _: []  # Any outputs beyond `output` and its results.
    also_reads: Callable[[dict[str, Any]], list[str]] = lambda _: []

    def keep_outputs_off_inputs(self, arguments: dict[str, Any]) -> None:
        given = [*map(arguments.get, self.reads), self.also_reads(arguments)]
        inputs = (item for value in given for item in (value if isinstance(value, list) else [value]))
        files.keep_apart([arguments.get("output", "-"), *self.also_writes(arguments)], files_behind(inputs))


def add_settings(parser: Any, kind: Any, but: Collection[str] = ()) -> None:
    """An option for each field of a `Settings` class."""
    for entry in kind.options():
        if entry.name in but:
            continue
        rule = entry.metadata
        flag = "--" + entry.name.rstrip("_").replace("_", "-")
        if rule["kind"] is bool:
            parser.add_argument(flag, action=BooleanOptionalAction, help=rule["help"])
        else:
            default = "" if entry.default is None else f" (default: {entry.default})"
            parser.add_argument(
                flag,
                dest=entry.name,
                metavar=None if rule["choices"] else entry.name.rstrip("_").upper(),
                type=rule["kind"],
                choices=rule["choices"] or None,
                help=rule["help"] + default,
            )


def add_text_options(parser: ArgumentParser) -> None:
    add_settings(parser.add_argument_group("reading"), Reader)
    add_as_is(parser)


def add_as_is(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--as-is", action="store_true", help="accept text that seems not to be prepared like the model's"
    )


def show(lines: Iterable[str]) -> None:
    """Results go to standard output, as UTF-8."""
    files.write_text("-", "".join(f"{line}\n" for line in lines))


def finite(figures: dict[str, Any]) -> dict[str, Any]:
    """For JSON, which has only finite numbers."""
    return {name: None if isinstance(own, float) and not math.isfinite(own) else own for name, own in figures.items()}


def show_figures(figures: dict[str, Any], as_json: bool) -> None:
    if as_json:
        show([json.dumps(finite(figures))])
    else:
        show(f"{name}\t{round(figure, 4) if isinstance(figure, float) else figure}" for name, figure in figures.items())


def tell(message: str) -> None:
    print(message, file=sys.stderr)
