"""The commands that put a model to work: `predict`, `sample` and `rescore`."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from lrlm_core import api
from lrlm_core.cli.command import Command, add_as_is, add_settings, show, tell
from lrlm_core.decoding.rescoring import RescoreSettings


def _predict_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("context", nargs="?", help="the sentence so far, after any earlier ones (default: none)")
    parser.add_argument("--prefix", help="letters already typed of the next word")
    parser.add_argument("--top", type=int, metavar="N", help="default: 3")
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


def _rescore_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("nbest", help="lines of `UTTERANCE-RANK words`")
    parser.add_argument("--ac-cost", metavar="FILE", help="lines of `UTTERANCE-RANK cost`")
    parser.add_argument("--lm-cost", metavar="FILE", help="likewise, from the decoder's language model")
    parser.add_argument("--references", metavar="FILE", help="lines of `UTTERANCE words`, for the word error rate")
    parser.add_argument("--costs", action="store_true", help="print the model's cost for every hypothesis instead")
    add_settings(parser, RescoreSettings)
    parser.add_argument("--encoding", metavar="NAME", help="of the text files (default: utf-8)")
    add_as_is(parser)


def _rescore(model: str, nbest: str, costs: bool = False, **options: Any) -> None:
    result = api.rescore(model, nbest, **options)
    chosen = {key: f"{cost:.6f}" for key, cost in result.costs.items()} if costs else result.best
    show(f"{key} {value}".rstrip() for key, value in chosen.items())
    if result.word_error_rate is not None:
        tell(
            f"word error rate {result.word_error_rate:.2%} "
            f"(first pass {result.first_pass_error_rate:.2%}, oracle {result.oracle_error_rate:.2%})"
        )


PREDICT = Command(_predict_arguments, _predict, ("model",))
SAMPLE = Command(_sample_arguments, _sample, ("model",))
RESCORE = Command(_rescore_arguments, _rescore, ("model", "nbest", "ac_cost", "lm_cost", "references"))
