"""`lrlm study` and `lrlm init`."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from lrlm_core.cli.command import Command, add_settings, tell


def _init_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    from lrlm_core.text.reader import Reader

    parser.add_argument("corpora", nargs="*", help="files or folders, one for each corpus")
    parser.add_argument("-o", "--output", metavar="CONFIG", help="default: study.yaml")
    add_settings(parser, Reader)


def _init(corpora: Sequence[str] = (), output: str = "study.yaml", **options: Any) -> None:
    from lrlm_core.study.config import starter

    starter.write(output, corpora, **options)
    tell(f"Wrote {output}. Edit it, then run: lrlm study --configfile {output}")


def _study(options: Sequence[str]) -> int:
    from lrlm_core.study.running import launcher

    return launcher.launch(options)


STUDY = Command(None, _study)
INIT = Command(_init_arguments, _init)
