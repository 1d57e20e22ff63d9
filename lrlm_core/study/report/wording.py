"""Numbers and lists as they read in a sentence or a table cell."""

import math
from collections.abc import Callable, Iterable

import pandas as pd

from lrlm_core.study.analysis.results import means, standard_error

_FAMILIES = {"ngram": "n-gram", "rnn": "RNN", "ffnn": "feed-forward", "lstm": "LSTM", "transformer": "Transformer"}
_MOST_NAMED = 4


def model_label(model: str, with_unit: bool = True) -> str:
    family = model.removeprefix("subword-")
    label = _FAMILIES.get(family, family)
    return f"subword {label}" if with_unit and family != model else label


def decimals(value: float) -> int:
    return 3 if abs(value) < 10 else 1


def number(value: float, places: int | None = None) -> str:
    if math.isnan(value):
        return "–"
    return "∞" if math.isinf(value) else f"{value:,.{decimals(value) if places is None else places}f}".replace("-", "−")


def percent(value: float) -> str:
    return f"{number(value, 1)}%"


def signed_percent(value: float) -> str:
    return ("+" if value > 0 else "") + percent(value)


def share(value: float) -> str:
    return percent(100 * value)


def with_error(mean: float, error: float) -> str:
    places = decimals(mean) + (error < 0.5 * 10 ** -decimals(mean))
    return number(mean) if math.isnan(error) else f"{number(mean)} ({number(error, places)})"


def cells(rows: pd.DataFrame, column: str, value: str = "perplexity") -> pd.DataFrame:
    """`means`, with each standard error in brackets."""
    centres, errors = means(rows, column, value), means(rows, column, value, standard_error)
    text = [list(map(with_error, *pair)) for pair in zip(centres.to_numpy(), errors.to_numpy(), strict=True)]
    return pd.DataFrame(text, centres.index, centres.columns)


def listing(items: Iterable[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def by_corpus(values: "pd.Series[float]", show: Callable[[float], str] = percent) -> str:
    """Each corpus' value or, for many corpora, the extremes."""
    if len(values) == 1:
        return show(values.iloc[0])
    if len(values) <= _MOST_NAMED:
        return listing(f"{show(value)} for {corpus}" for corpus, value in values.items())
    return f"between {show(values.min())} ({values.idxmin()}) and {show(values.max())} ({values.idxmax()})"


def which(chosen: "pd.Series[bool]") -> str:
    """The corpora of which something holds."""
    if len(chosen) > 1 and (chosen.all() or not chosen.any()):
        return "no corpus" if not chosen.any() else "both corpora" if len(chosen) == 2 else f"all {len(chosen)} corpora"
    return listing(chosen.index[chosen]) if chosen.any() else "no corpus"


def winners(best: "pd.Series[str]") -> str:
    """As in "the RNN for zul and xho; the n-gram for afr"."""
    if len(best) == 1:
        return best.iloc[0]
    return "; ".join(f"{winner} for {which(best == winner)}" for winner in best.unique())
