"""The commands that write with a model: `predict`, `keyboard` and `sample`."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from lrlm_core import api
from lrlm_core.cli.command import Command, add_settings, add_text_options, show, show_figures
lazy from lrlm_core.decoding.keyboard import KeyboardSettings


def _predict_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("context", nargs="?", help="the sentence so far, after any earlier ones (default: none)")
    parser.add_argument("--prefix", help="letters already typed of the next word")
    parser.add_argument("--top", type=int, metavar="N", help="default: 3")
    parser.add_argument("--any-word", action="store_true", help="let a subword model spell words it was not trained on")
    parser.add_argument("--as-is", action="store_true", help="accept a context that seems not to be prepared")


def _predict(model: str, **options: Any) -> None:
    show(f"{word}\t{probability:.6g}" for word, probability in api.predict(model, **options))


def _sample_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("-n", "--count", type=int, help="default: 10")
    parser.add_argument("--seed", type=int, help="default: 1")
    parser.add_argument("--temperature", type=float, help="default: 1")
    parser.add_argument("--max-tokens", type=int, metavar="N", help="cut a sentence here (default: 500)")


def _sample(model: str, **options: Any) -> None:
    for sentence in api.sample(model, **options):
        show([sentence])


def _keyboard_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("text")
    parser.add_argument("--json", action="store_true", dest="as_json")
    add_settings(parser, KeyboardSettings)
    add_text_options(parser)


def _keyboard(model: str, text: str, as_json: bool = False, **options: Any) -> None:
    show_figures(api.keyboard(model, text, **options)._asdict(), as_json)


PREDICT = Command(_predict_arguments, _predict, ("model",))
SAMPLE = Command(_sample_arguments, _sample, ("model",))
KEYBOARD = Command(_keyboard_arguments, _keyboard, ("model", "text"))
