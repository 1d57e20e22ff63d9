"""`lrlm study` and `lrlm init`."""

from argparse import ArgumentParser
from collections.abc import Sequence

from lrlm_core.cli.command import Command, tell


def _init_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("corpora", nargs="*", help="files or folders, one for each corpus")
    parser.add_argument("-o", "--output", metavar="CONFIG", help="default: study.yaml")


def _init(corpora: Sequence[str] = (), output: str = "study.yaml") -> None:
    from lrlm_core.study.config import starter

    starter.write(output, corpora)
    tell(f"Wrote {output}. Edit it, then run: lrlm study --configfile {output}")


def _study(options: Sequence[str]) -> int:
    from lrlm_core.study.running import launcher

    return launcher.launch(options)


STUDY = Command(None, _study)
INIT = Command(_init_arguments, _init)
