"""The commands for speech recognisers and other programs: `decode`, `rescore` and `export`."""

import math
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from typing import Any

from lrlm_core import api
from lrlm_core.cli.command import Command, add_as_is, add_settings, show, tell
from lrlm_core.decoding.rescoring import RescoreSettings, read_table
from lrlm_core.evaluation.error_rates import ErrorRate
lazy from lrlm_core.decoding.exports import PROGRAMS, ExportSettings
lazy from lrlm_core.decoding.recognition import DecodeSettings

_TABLES = "ac_cost", "lm_cost", "graph_cost", "references"  # Each may be given once more, for the utterances of --tune.


def _add_references(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--references", metavar="FILE", action="append", help="lines of `UTTERANCE words`; give it again for --tune's"
    )
    parser.add_argument("--encoding", metavar="NAME", help="of the text files (default: utf-8)")


def _with_tables(options: dict[str, Any]) -> dict[str, Any]:
    tables: dict[str, dict[str, str]] = {name: {} for name in _TABLES if name in options}
    for name, table in tables.items():
        for file in dict.fromkeys(options[name]):
            read_table(file, options.get("encoding", "utf-8"), into=table)
    return options | tables


def _show_table(table: Mapping[str, str]) -> None:
    show(f"{key} {value}".rstrip() for key, value in table.items())


def _tell_weights(weights: Mapping[str, float]) -> None:
    tell("tuned: " + " ".join(f"--{name.replace('_', '-')}={value:g}" for name, value in weights.items()))


def _intervals(rate: ErrorRate, baseline: str) -> str:
    if math.isnan(rate.low):
        return "too few utterances for an interval"
    paired = "" if math.isnan(rate.change_low) else f" [{100 * rate.change_low:+.2f}, {100 * rate.change_high:+.2f}]"
    return f"95% interval {rate.low:.2%} to {rate.high:.2%}; {100 * rate.change:+.2f} points{paired} against {baseline}"


def _decode_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("emissions", help="an .npz file of log-probabilities or logits: (frames, labels) by utterance")
    parser.add_argument("--labels", metavar="FILE", required=True, help="the recogniser's vocab.json")
    parser.add_argument("--language", help="a code that chooses among the languages of MMS's vocab.json")
    parser.add_argument("--tune", metavar="EMISSIONS", help="fit the weights on these other utterances")
    _add_references(parser)
    add_settings(parser, DecodeSettings)


def _decode(**options: Any) -> None:
    result = api.decode(**_with_tables(options))
    _show_table(result.best)
    if "tune" in options:
        _tell_weights(result.weights)
    for name, rate in (("word", result.words), ("character", result.characters)):
        if rate:
            tell(f"{name} error rate {rate.value:.2%} (greedy {rate.first_pass:.2%}); {_intervals(rate, 'greedy')}")


def _rescore_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("nbest", help="lines of `UTTERANCE-RANK words`")
    for flag, description in {
        "--ac-cost": "lines of `UTTERANCE-RANK cost`",
        "--lm-cost": "likewise, from the decoder's graph, which includes its language model",
        "--graph-cost": "the part of --lm-cost that is not that model's, and keeps its full weight",
    }.items():
        parser.add_argument(flag, metavar="FILE", action="append", help=description)
    parser.add_argument("--old-lm", metavar="MODEL", help="the decoder's model, from which --graph-cost follows")
    parser.add_argument("--tune", metavar="NBEST", help="fit the weights on these other utterances")
    _add_references(parser)
    parser.add_argument("--costs", action="store_true", help="print the model's cost for every hypothesis instead")
    add_settings(parser, RescoreSettings)
    add_as_is(parser)


def _rescore(costs: bool = False, **options: Any) -> None:
    result = api.rescore(**_with_tables(options))
    _show_table({key: f"{cost:.6f}" for key, cost in result.costs.items()} if costs else result.best)
    if "tune" in options:
        _tell_weights(result.weights)
    if rate := result.words:
        others = f"first pass {rate.first_pass:.2%}, oracle {result.oracle_error_rate:.2%}"
        tell(f"word error rate {rate.value:.2%} ({others}); {_intervals(rate, 'the first pass')}")


def _export_arguments(parser: ArgumentParser, _: Sequence[str]) -> None:
    parser.add_argument("model")
    parser.add_argument("--for", dest="for_", choices=PROGRAMS, required=True)
    parser.add_argument("-o", "--output", dest="folder", metavar="FOLDER", required=True)
    parser.add_argument("--labels", metavar="FILE", help="the recogniser's vocab.json (default: the one in FOLDER)")
    add_settings(parser, ExportSettings)


def _export(**options: Any) -> None:
    show(map(str, api.export(**options)))


DECODE = Command(_decode_arguments, _decode, ("model", "emissions", "labels", "tune", "references"))
RESCORE = Command(_rescore_arguments, _rescore, ("model", "nbest", "old_lm", "tune", *_TABLES))
EXPORT = Command(_export_arguments, _export)
