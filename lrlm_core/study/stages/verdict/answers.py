"""A corpus' verdict in words, for the report's first screen and for the terminal."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from lrlm_core.study.analysis.results import Results
from lrlm_core.study.report.wording import interval, percent, signed_percent
from lrlm_core.study.running import paths
from lrlm_core.study.stages.final.publishing import BEST

PHONE_MEGABYTES = 10
_CHANGE = ["percent", "low", "high"]


def gathered(results: Results) -> pd.DataFrame:
    """A row for each corpus, with all that its verdict says but its time for a key."""
    rows, gains = results.read("tables/verdict.csv").set_index("corpus"), results.read("tables/gains.csv")
    own = gains[gains["best"]] if len(gains) else gains
    rows = rows.join(own.set_index("corpus").reindex(columns=["measure", *_CHANGE]))
    rows = rows.join(results.read("tables/doubling.csv").set_index("corpus")[_CHANGE].add_prefix("doubling_"))
    if results.has("tables/adapting.csv") and len(adapting := results.read("tables/adapting.csv")):
        adapting = adapting[adapting["model"] == adapting["baseline"]]
        adapting = adapting.merge(rows.reset_index()[["corpus", "model"]]).set_index("corpus")
        rows = rows.join(adapting[_CHANGE].add_prefix("adapting_"))
    return rows.reset_index()


def with_key_times(results: Results) -> list[dict[Any, Any]]:
    times = results.read("tables/timings.csv").dropna(subset="milliseconds_per_key")
    rows = results.read("statistics/verdict.csv").merge(times[["corpus", "milliseconds_per_key"]])
    return [defaultdict(lambda: math.nan, row) for row in rows.to_dict("records")]  # An empty column is not written.


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def notices(row: dict[Any, Any]) -> Iterator[str]:
    return filter(None, map(_text, (row["objection"], row["cautions"])))


def _change(row: dict[Any, Any], prefix: str = "") -> str:
    value, low, high = (row[prefix + name] for name in _CHANGE)
    return f"{signed_percent(value)} {interval(low, high, signed_percent)}"


def gain(row: dict[Any, Any], brief: bool = False) -> str:
    """It claims only what the interval supports."""
    if _text(row["objection"]):
        return "no verdict"
    if row["model"] == row["baseline"]:
        return "it is the best n-gram"
    if math.isnan(row["percent"]):
        return "no n-gram can be compared with it"
    claim = "clearly better" if row["high"] < 0 else "clearly worse" if row["low"] > 0 else "not clearly different"
    if brief:
        return _change(row) + ("" if row["high"] < 0 else f", {claim}")
    return f"{claim}: {_change(row)} in {row['measure'].replace('_', ' ')}, against the {row['ngram']}"


def _size(megabytes: float) -> str:
    return f"{megabytes:,.0f} MB" if megabytes >= 10 else f"{megabytes:.2g} MB"


def _cost(row: dict[Any, Any]) -> str:
    return f"{_size(row['megabytes'])}; {row['milliseconds_per_key']:g} ms"


def in_brief(row: dict[Any, Any]) -> dict[str, str]:
    """For a table of many corpora."""
    phone = _text(row["ngram_file"])
    return {
        "Model to use": row["description"],
        "Against the best n-gram": gain(row, brief=True),
        "Size; time for a key": _cost(row),
        "For a phone": f"{phone}, {_size(row['ngram_megabytes'])}" if phone else "–",
        "Twice the text": "–" if _text(row["objection"]) else signed_percent(row["doubling_percent"]),
    }


def _file(row: dict[Any, Any], study: str, name: str = f"{BEST}.lm") -> Path:
    return paths.RESULTS / study / paths.MODELS / paths.slug(row["corpus"]) / name


def command(row: dict[Any, Any], study: str) -> str:
    return f'lrlm predict {shlex.quote(str(_file(row, study)))} "the first words"'


def in_full(row: dict[Any, Any], study: str) -> dict[str, str]:
    has_verdict = not _text(row["objection"])
    answers = {"Model to use" if has_verdict else "Validation chose": row["description"]}
    answers["Against the best n-gram"] = gain(row)
    if has_verdict and not math.isnan(row["adapting_percent"]):
        answers["With --adapt"] = f"a further {_change(row, 'adapting_')}"
    answers |= {"Size; time for a key": _cost(row), "To use it": command(row, study)}
    if row["has_arpa"]:
        answers["For ARPA"] = f"{_file(row, study, 'ngram.arpa')}, a word n-gram"
    if _text(row["ngram_file"]):
        size = row["ngram_megabytes"]
        pruning = f"; lrlm prune --megabytes {PHONE_MEGABYTES} shrinks it" if size > PHONE_MEGABYTES else ""
        answers["For a phone"] = f"{_file(row, study, row['ngram_file'])}, {_size(size)}{pruning}"
    if has_verdict and row["doubling_high"] < 0:
        answers["Twice the text"] = (
            f"about {percent(-row['doubling_percent'])} fewer bits, as an n-gram gained from the last doubling"
        )
    elif has_verdict:
        answers["Twice the text"] = f"no clear gain: {_change(row, 'doubling_')} for an n-gram at the last doubling"
    return answers


def for_the_terminal(folder: Path) -> Iterator[str]:
    for row in with_key_times(results := Results(folder)):
        yield from notices(row)
        yield from (f"{label + ':':25}{answer}" for label, answer in in_full(row, results.config["name"]).items())
        yield f"{'The model:':25}{_file(row, folder.name)}"
