"""The `lrlm` command. Only the chosen command's module is imported, since start-up is most of a small job."""

from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from typing import NoReturn

from lrlm_core import __version__
from lrlm_core._support.imports import resolve
from lrlm_core._support.process import as_process

_COMMANDS = {
    "choose": ("study:CHOOSE", "find the best model for a corpus in a given time"),
    "study": ("study:STUDY", "run the study; takes Snakemake's options, such as --configfile"),
    "init": ("study:INIT", "write a starter config for a study"),
    "prepare": ("preparing:PREPARE", "turn raw text into tokenised sentences"),
    "train": ("training:TRAIN", "train a model"),
    "eval": ("measuring:EVAL", "measure a model's perplexity on a text"),
    "score": ("measuring:SCORE", "print each line's log10 probability, tokens and unknown words"),
    "compare": ("measuring:COMPARE", "compare models or score files on one text, with paired intervals"),
    "predict": ("writing:PREDICT", "suggest the next word"),
    "keyboard": ("writing:KEYBOARD", "measure the keystrokes that a model's suggestions save"),
    "sample": ("writing:SAMPLE", "draw random sentences"),
    "decode": ("speech:DECODE", "turn a CTC speech recogniser's output into words"),
    "rescore": ("speech:RESCORE", "choose from n-best lists in Kaldi's layout"),
    "mix": ("training:MIX", "interpolate models"),
    "prune": ("training:PRUNE", "make an n-gram model smaller"),
    "convert": ("training:CONVERT", "convert between ARPA and the native format"),
    "export": ("speech:EXPORT", "write a model for pyctcdecode, flashlight or Keyman"),
}


def _explain(arguments: Sequence[str]) -> NoReturn:
    parser = ArgumentParser("lrlm", description="Language models for small corpora.")
    parser.add_argument("--version", action="version", version=f"lrlm {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (_, summary) in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(arguments or ["--help"])
    parser.error("the command must come first")


def run(arguments: Sequence[str]) -> int | None:
    if not arguments or arguments[0] not in _COMMANDS:
        _explain(arguments)
    name, *rest = arguments
    address, summary = _COMMANDS[name]
    command = resolve(f"{__name__}.{address}")
    if command.add_arguments is None:
        return command.run(rest)
    parser = ArgumentParser(f"lrlm {name}", description=summary, argument_default=SUPPRESS)
    command.add_arguments(parser, rest)
    given = vars(parser.parse_intermixed_args(rest))
    if command.reads:
        command.keep_outputs_off_inputs(given)
    return command.run(**given)


def main() -> NoReturn:
    as_process(run)
