"""The commands that make a model: `train`, `mix`, `convert` and `prune`."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from lrlm_core import api, families
from lrlm_core.cli.command import Command, add_settings, add_text_options, check_output, show, tell
from lrlm_core.errors import LrlmError
from lrlm_core.model import is_arpa
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.vocabulary import VocabularySettings

_MODEL_OUT = "where to save the model; a name that ends in .arpa or .arpa.gz gives ARPA"


def _train_arguments(parser: ArgumentParser, arguments: Sequence[str]) -> None:
    parser.add_argument("family", choices=families.TRAINABLE, help="`lrlm train FAMILY --help` lists its options")
    parser.add_argument("text", help="a sentence on each line; - is standard input")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help=_MODEL_OUT)
    parser.add_argument("--valid", metavar="TEXT", help="held-out text, to fit and stop on and to report perplexity on")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    add_text_options(parser)
    if arguments and arguments[0] in families.TRAINABLE:
        add_settings(parser.add_argument_group("model"), families.declared(arguments[0]).settings)
    units = parser.add_argument_group("vocabulary")
    add_settings(units, VocabularySettings)
    units.add_argument("--vocabulary", metavar="FILE", help="a fixed word list; other words become <unk>")
    raw = parser.add_argument_group("raw text")
    raw.add_argument("--prepare", action="store_true", help="prepare the text, and whatever the model is later given")
    add_settings(raw, Preparation)


def _train(family: str, text: str, output: str, quiet: bool = False, **options: Any) -> None:
    check_output(output, text, options.get("valid"), options.get("vocabulary"))
    if is_arpa(output) and family != "ngram":
        raise LrlmError(f"only n-gram models can be written as ARPA; choose another name than {output}")
    model = api.train(family, text, progress=not quiet, **options)
    model.save(output)
    asked, unit = options.get("unit", "word"), model.vocabulary.unit
    for note in [*model.info.get("notes", []), *([f"the text gave {unit} for {asked}"] if unit != asked else [])]:
        tell(f"note: {note}")
    if not quiet and (perplexity := model.info.get("valid_perplexity")):
        tell(f"validation perplexity {perplexity:.2f}")


def _mix_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("models", nargs="+")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help=_MODEL_OUT)
    weights = parser.add_mutually_exclusive_group(required=True)
    weights.add_argument("--valid", metavar="TEXT", help="fit the weights on this text")
    weights.add_argument("--weights", nargs="+", type=float)
    add_text_options(parser)


def _mix(models: Sequence[str], output: str, **options: Any) -> None:
    check_output(output, options.get("valid"))
    mixture = api.mix(models, **options)
    mixture.save(output)
    show(f"{weight:.6f}\t{model}" for weight, model in zip(mixture.info["weights"], models, strict=True))


def _convert_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help=_MODEL_OUT)


def _convert(model: str, output: str) -> None:
    check_output(output)
    api.load(model).save(output)


def _prune_arguments(parser: ArgumentParser, arguments: Sequence[str]) -> None:
    _convert_arguments(parser, arguments)
    parser.add_argument("--threshold", type=float, help="the rise in perplexity worth an n-gram (default: 1e-7)")


def _prune(model: str, output: str, **options: Any) -> None:
    check_output(output, model)
    pruned = api.prune(model, **options)
    pruned.save(output)
    tell("kept " + ", ".join(f"{len(level):,} {order}-grams" for order, level in enumerate(pruned.levels, 1)))


TRAIN = Command(_train_arguments, _train)
MIX = Command(_mix_arguments, _mix)
CONVERT = Command(_convert_arguments, _convert)
PRUNE = Command(_prune_arguments, _prune)
