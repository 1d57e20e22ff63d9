"""`lrlm choose`, `lrlm study` and `lrlm init`."""

import os
from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Sequence
from pathlib import Path
from typing import Any
lazy import subprocess

from lrlm_core.cli.command import Command, add_settings, show, tell
lazy from lrlm_core.study.config import starter
lazy from lrlm_core.study.running import launcher, paths
lazy from lrlm_core.study.stages.choose.stage import MINUTES, WITHOUT_PYTORCH, Choose
lazy from lrlm_core.study.stages.verdict import answers
lazy from lrlm_core.text.reader import Reader


def _init_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("corpora", nargs="*", help="files or folders, one for each corpus")
    parser.add_argument("-o", "--output", metavar="CONFIG", help="default: study.yaml")
    add_settings(parser, Reader)


def _init(corpora: Sequence[str] = (), output: str = "study.yaml", **options: Any) -> None:
    starter.write(output, corpora, **options)
    tell(f"Wrote {output}. Run it with: lrlm study --configfile {output}")


def _study(options: Sequence[str]) -> int:
    command = launcher.command(options)
    return os.execv(command[0], command)


def _choose_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("text", nargs="+", help="the corpus: files, folders or tables, as raw text")
    parser.add_argument("--minutes", type=float, help="the time to spend, on two cores (default: 30)")
    parser.add_argument("--test", metavar="TEXT", help="evaluate on this in place of a random tenth")
    parser.add_argument("--valid", metavar="TEXT", help="with --test, choose on this")
    parser.add_argument("--split-sentences", action=BooleanOptionalAction, help="default: if lines are paragraphs")
    parser.add_argument("-o", "--output", metavar="CONFIG", help="which also names the study (default: as the text)")
    add_settings(parser, Reader)


def _choose(text: Sequence[str], output: str | None = None, **options: Any) -> int:
    output, config = starter.write_for_choosing(output, text, options.pop("minutes", MINUTES), **options)
    tell(f"lrlm: the config is {output}")
    if config.of(Choose).lacks_pytorch:
        tell(f"lrlm: {WITHOUT_PYTORCH}")
    # Standard output is kept for the verdict.
    if status := subprocess.call(launcher.command(["--configfile", str(Path(output).absolute())]), stdout=2):
        return status
    show(answers.for_the_terminal(paths.RESULTS / config.name))
    return 0


CHOOSE = Command(_choose_arguments, _choose)
STUDY = Command(None, _study)
INIT = Command(_init_arguments, _init)
