"""The commands that make a model: `train`, `mix`, `convert` and `prune`."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from lrlm_core import api, families
from lrlm_core._support.files import descriptor_of
from lrlm_core.cli.command import Command, add_settings, add_text_options, show, tell
from lrlm_core.errors import LrlmError
from lrlm_core.model import is_arpa
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.reader import Reader
from lrlm_core.text.vocabulary import VocabularySettings

_MODEL_OUT = "where to save the model; a name that ends in .arpa or .arpa.gz gives ARPA, and - is standard output"


def _train_arguments(parser: ArgumentParser, arguments: Sequence[str]) -> None:
    parser.add_argument("family", choices=families.TRAINABLE, help="`lrlm train FAMILY --help` lists its options")
    parser.add_argument("text", help="a sentence on each line; - is standard input")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help=_MODEL_OUT)
    parser.add_argument("--valid", metavar="TEXT", help="held-out text, to fit and stop on and to report perplexity on")
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    add_text_options(parser)
    if chosen := bool(arguments) and arguments[0] in families.TRAINABLE:
        add_settings(parser.add_argument_group("model"), families.declared(arguments[0]).settings)
    units = parser.add_argument_group("vocabulary")
    unit_help = VocabularySettings.options()[0].metadata["help"]
    default = families.declared(arguments[0]).default_unit if chosen else "word, or bpe on PyTorch"
    units.add_argument("--unit", help=f"{unit_help} (default: {default})")
    add_settings(units, VocabularySettings, but=["unit"])
    units.add_argument("--vocabulary", metavar="FILE", help="a fixed word list; other words become <unk>")
    raw = parser.add_argument_group("raw text")
    raw.add_argument("--prepare", action="store_true", help="prepare the text, and whatever the model is later given")
    add_settings(raw, Preparation, but=Reader.names())


def _train(family: str, text: str, output: str, quiet: bool = False, **options: Any) -> None:
    if is_arpa(output) and family != "ngram":
        raise LrlmError(f"only n-gram models can be written as ARPA; choose another name than {output}")
    model = api.train(family, text, progress=not quiet, **options)
    model.save(output)
    asked, unit = options.get("unit", model.default_unit), model.vocabulary.unit
    changed = unit not in (asked, "word") and (":" in asked or not quiet)
    for note in [*model.info.get("notes", []), *([f"the text gave {unit} for {asked}"] if changed else [])]:
        tell(f"note: {note}")
    if not quiet and (perplexity := model.info.get("valid_perplexity")):
        tell(f"validation perplexity {perplexity:.2f}")


def _checkpoints(arguments: dict[str, Any]) -> list[str]:
    return families.declared(arguments["family"]).settings.outputs_among(arguments)


def _starting_points(arguments: dict[str, Any]) -> list[str]:
    return families.declared(arguments["family"]).settings.inputs_among(arguments)


def _mix_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("models", nargs="+")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help=_MODEL_OUT)
    weights = parser.add_mutually_exclusive_group(required=True)
    weights.add_argument("--valid", metavar="TEXT", help="fit the weights on this text")
    weights.add_argument("--weights", nargs="+", type=float)
    add_text_options(parser)


def _mix(models: Sequence[str], output: str, **options: Any) -> None:
    mixture = api.mix(models, **options)
    mixture.save(output)
    lines = [f"{weight:.6f}\t{model}" for weight, model in zip(mixture.weights, models, strict=True)]
    if descriptor_of(output) == 1:  # The model has standard output.
        tell("\n".join(lines))
    else:
        show(lines)


def _convert_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("-o", "--output", metavar="MODEL", required=True, help=_MODEL_OUT)


def _convert(model: str, output: str) -> None:
    api.load(model).save(output)


def _prune_arguments(parser: ArgumentParser, arguments: Sequence[str]) -> None:
    _convert_arguments(parser, arguments)
    limit = parser.add_mutually_exclusive_group()
    limit.add_argument("--megabytes", type=float, metavar="N", help="the most that the file may take")
    limit.add_argument("--threshold", type=float, help="the rise in perplexity worth an n-gram (default: 1e-7)")


def _prune(model: str, output: str, **options: Any) -> None:
    pruned = api.prune(model, suffix=output[output.lower().rindex(".arpa") :] if is_arpa(output) else ".lm", **options)
    pruned.save(output)
    tell("kept " + ", ".join(f"{len(level):,} {order}-grams" for order, level in enumerate(pruned.levels, 1)))


TRAIN = Command(_train_arguments, _train, ("text", "valid", "vocabulary", "alphabet"), _checkpoints, _starting_points)
MIX = Command(_mix_arguments, _mix, ("models", "valid", "alphabet"))
CONVERT = Command(_convert_arguments, _convert, ("model",))
PRUNE = Command(_prune_arguments, _prune, ("model",))
