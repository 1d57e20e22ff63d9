"""The `lrlm` command's arguments. Only the chosen command's are set up, since start-up is most of a small job."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, NoReturn

from lrlm_core import __version__
from lrlm_core._support.process import as_process

_MODEL_OUT = "where to save the model; a name that ends in .arpa or .arpa.gz gives ARPA"


def _settings(parser: Any, kind: Any) -> None:
    for entry in fields(kind):
        rule = entry.metadata
        flag = "--" + entry.name.replace("_", "-")
        if rule["kind"] is bool:
            parser.add_argument(flag, action=BooleanOptionalAction, help=rule["help"])
        else:
            default = "" if entry.default is None else f" (default: {entry.default})"
            parser.add_argument(flag, type=rule["kind"], choices=rule["choices"] or None, help=rule["help"] + default)


def _text_options(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="of the text files (default: utf-8)")
    parser.add_argument(
        "--as-is", action="store_true", help="accept text that seems not to be prepared like the model's"
    )


def _prepare(parser: ArgumentParser, _: Sequence[str]) -> None:
    from lrlm_core.text.preparation import Preparation

    parser.add_argument("raw", nargs="+", help="files, folders or globs; - is standard input")
    parser.add_argument("-o", "--output", metavar="TEXT", help="default: standard output")
    parser.add_argument("--encoding", metavar="NAME", help="of the raw files (default: utf-8)")
    _settings(parser, Preparation)


def _train(parser: ArgumentParser, arguments: Sequence[str]) -> None:
    from lrlm_core import families
    from lrlm_core.text.preparation import Preparation
    from lrlm_core.text.vocabulary import VocabularySettings

    parser.add_argument("family", choices=families.TRAINABLE, help="`lrlm train FAMILY --help` lists its options")
    parser.add_argument("text", help="a sentence on each line; - is standard input")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help=_MODEL_OUT)
    parser.add_argument("--valid", metavar="TEXT", help="held-out text, to fit and stop on and to report perplexity on")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    _text_options(parser)
    if arguments and arguments[0] in families.TRAINABLE:
        _settings(parser.add_argument_group("model"), families.family(arguments[0]).settings)
    units = parser.add_argument_group("vocabulary")
    _settings(units, VocabularySettings)
    units.add_argument("--vocabulary", metavar="FILE", help="a fixed word list; other words become <unk>")
    raw = parser.add_argument_group("raw text")
    raw.add_argument("--prepare", action="store_true", help="prepare the text, and whatever the model is later given")
    _settings(raw, Preparation)


def _eval(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("text")
    parser.add_argument("--json", action="store_true", dest="as_json")
    _text_options(parser)


def _score(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("text", nargs="?", help="default: standard input, answered line by line")
    parser.add_argument("--tokens", action="store_true", help="a line for each token, and a blank after each sentence")
    _text_options(parser)


def _mix(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("models", nargs="+")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help=_MODEL_OUT)
    weights = parser.add_mutually_exclusive_group(required=True)
    weights.add_argument("--valid", metavar="TEXT", help="fit the weights on this text")
    weights.add_argument("--weights", nargs="+", type=float)
    _text_options(parser)


def _predict(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("context", nargs="?", help="the sentence so far (default: none)")
    parser.add_argument("--prefix", help="letters already typed of the next word")
    parser.add_argument("--top", type=int, metavar="N", help="default: 3")
    parser.add_argument("--as-is", action="store_true", help="accept a context that seems not to be prepared")


def _sample(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("-n", "--count", type=int, help="default: 10")
    parser.add_argument("--seed", type=int, help="default: 1")
    parser.add_argument("--temperature", type=float, help="default: 1")
    parser.add_argument("--max-tokens", type=int, metavar="N", help="cut a sentence here (default: 500)")


def _rescore(parser: ArgumentParser, _: Sequence[str]) -> None:
    from lrlm_core.decoding.rescoring import RescoreSettings

    parser.add_argument("model")
    parser.add_argument("nbest", help="lines of `UTTERANCE-RANK words`")
    parser.add_argument("--ac-cost", metavar="FILE", help="lines of `UTTERANCE-RANK cost`")
    parser.add_argument("--lm-cost", metavar="FILE", help="likewise, from the decoder's language model")
    parser.add_argument("--references", metavar="FILE", help="lines of `UTTERANCE words`, for the word error rate")
    parser.add_argument("--costs", action="store_true", help="print the model's cost for every hypothesis instead")
    _settings(parser, RescoreSettings)
    _text_options(parser)


def _convert(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help=_MODEL_OUT)


def _prune(parser: ArgumentParser, arguments: Sequence[str]) -> None:
    _convert(parser, arguments)
    parser.add_argument("--threshold", type=float, help="the rise in perplexity worth an n-gram (default: 1e-7)")


def _init(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("corpora", nargs="*", help="files or folders, one for each corpus")
    parser.add_argument("-o", "--output", metavar="CONFIG", help="default: study.yaml")


_COMMANDS: dict[str, tuple[str, Callable[[ArgumentParser, Sequence[str]], None] | None]] = {
    "study": ("run the study; takes Snakemake's options, such as --configfile", None),
    "init": ("write a starter config for a study", _init),
    "prepare": ("turn raw text into tokenised sentences", _prepare),
    "train": ("train a model", _train),
    "eval": ("measure a model's perplexity on a text", _eval),
    "score": ("print each line's log10 probability, tokens and unknown words", _score),
    "predict": ("suggest the next word", _predict),
    "sample": ("draw random sentences", _sample),
    "rescore": ("choose from n-best lists in Kaldi's layout", _rescore),
    "mix": ("interpolate models", _mix),
    "prune": ("make an n-gram model smaller", _prune),
    "convert": ("convert between ARPA and the native format", _convert),
}


def _parse(arguments: Sequence[str]) -> tuple[str, dict[str, Any]]:
    if arguments and arguments[0] in _COMMANDS:
        name, *rest = arguments
        summary, add_arguments = _COMMANDS[name]
        if add_arguments is None:
            return name, {"options": rest}
        parser = ArgumentParser(f"lrlm {name}", description=summary, argument_default=SUPPRESS)
        add_arguments(parser, rest)
        return name, vars(parser.parse_intermixed_args(rest))
    parser = ArgumentParser("lrlm", description="Language models for small corpora.")
    parser.add_argument("--version", action="version", version=f"lrlm {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (summary, _) in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(arguments or ["--help"])
    parser.error("the command must come first")


def run(arguments: Sequence[str]) -> int | None:
    name, options = _parse(arguments)
    from lrlm_core.cli import commands

    return getattr(commands, f"run_{name}")(**options)


def main() -> NoReturn:
    as_process(run)
