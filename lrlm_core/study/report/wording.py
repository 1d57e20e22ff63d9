"""Numbers and lists as they read in a sentence or a table cell."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

from lrlm_core import families
from lrlm_core.study.trials import is_built_in

_MOST_NAMED = 4


def family_label(model: str) -> str:
    """What the report calls one of the stages' own models, less its unit. A user's name stays as it is."""
    family = model.removeprefix("subword-") if is_built_in(model) else model
    return (families.declared(family).label or family) if family in families.TRAINABLE else family


def model_label(model: str) -> str:
    return (
        f"subword {family_label(model)}" if is_built_in(model) and model.startswith("subword-") else family_label(model)
    )


def in_sentence(model: str) -> str:
    return f"the {model_label(model)}" if is_built_in(model) else f"“{model}”"


def decimals(value: float) -> int:
    return 3 if abs(value) < 10 else 1


def number(value: float, places: int | None = None) -> str:
    if math.isnan(value):
        return "–"
    places = decimals(value) if places is None else places
    return "∞" if math.isinf(value) else f"{value:z,.{places}f}".replace("-", "−")


def percent(value: float) -> str:
    return f"{number(value, 1)}%"


def signed(value: float) -> str:
    return ("+" if round(value, 1) > 0 else "") + number(value, 1)


def signed_percent(value: float) -> str:
    return f"{signed(value)}%"


def share(value: float) -> str:
    return percent(100 * value)


def with_error(mean: float, error: float) -> str:
    places = decimals(mean) + (error < 0.5 * 10 ** -decimals(mean))
    return number(mean) if math.isnan(error) else f"{number(mean)} ({number(error, places)})"


def interval(low: float, high: float, show: Callable[[float], str]) -> str:
    return "[no interval]" if math.isnan(low) else f"[{show(low)}, {show(high)}]"


def with_interval(rows: pd.DataFrame, value: str, show: Callable[[float], str]) -> pd.Series[str]:
    cells = rows[[value, "low", "high"]].to_numpy()
    return pd.Series([f"{show(own)} {interval(low, high, show)}" for own, low, high in cells], rows.index, str)


def with_seeds(rows: pd.DataFrame) -> list[str]:
    """For rows of the final evaluation: each one's own measure, its interval, and the spread of its seeds."""
    texts = []
    for _, row in rows.iterrows():
        value, spread = row[row["measure"]], row.get("seed_spread", math.nan)
        text = f"{number(value)} {interval(row['low'], row['high'], number)}"
        texts.append(text if pd.isna(spread) else f"{text} ±{number(spread, decimals(value) + 1)}")
    return texts


def wide(rows: pd.DataFrame, column: str, value: str) -> pd.DataFrame:
    """A row for each corpus and a column for each value of `column`, both in the order in which they first appear."""
    table = rows.drop_duplicates(["corpus", column]).pivot(index="corpus", columns=column, values=value)
    return table.reindex(index=rows["corpus"].unique(), columns=rows[column].unique())


def cells(rows: pd.DataFrame, column: str, value: str = "perplexity") -> pd.DataFrame:
    """`wide`, with each standard error in brackets."""
    pairs = rows.reindex(columns=[value, "standard_error"]).to_numpy()
    return wide(rows.assign(cell=[with_error(*pair) for pair in pairs]), column, "cell").fillna("–")


def stacked(parts: Mapping[Any, pd.DataFrame], name: str) -> pd.DataFrame:
    """Tables from `wide` as one, in which each corpus has a row from each."""
    corpora = next(iter(parts.values())).index
    rows = {corpus: pd.DataFrame({label: part.loc[corpus] for label, part in parts.items()}).T for corpus in corpora}
    return pd.concat(rows).rename_axis(["corpus", name])


def listing(items: Iterable[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def by_corpus(values: pd.Series[float], show: Callable[[float], str] = percent) -> str:
    """Each corpus' value or, for many corpora, the extremes."""
    if len(values) == 1:
        return show(values.iloc[0])
    if len(values) <= _MOST_NAMED:
        return listing(f"{show(value)} for {corpus}" for corpus, value in values.items())
    return f"between {show(values.min())} ({values.idxmin()}) and {show(values.max())} ({values.idxmax()})"


def which(chosen: pd.Series[bool]) -> str:
    """The corpora of which something holds."""
    if len(chosen) > 1 and (chosen.all() or not chosen.any()):
        return "no corpus" if not chosen.any() else "both corpora" if len(chosen) == 2 else f"all {len(chosen)} corpora"
    return listing(chosen.index[chosen]) if chosen.any() else "no corpus"


def winners(best: pd.Series[str]) -> str:
    """As in "the RNN for zul and xho; the n-gram for afr"."""
    if len(best) == 1:
        return best.iloc[0]
    return "; ".join(f"{winner} for {which(best == winner)}" for winner in best.unique())


def support(leads: pd.Series[str]) -> str:
    """A sentence on whether paired intervals over rounds bear out each corpus' choice."""
    if leads.eq("untested").all():
        return "There is no interval to test that by."
    if len(leads) == 1:
        return f"Its lead is {'clear' if leads.eq('clear').all() else 'not clear'} on the test folds."
    return f"Its lead on the test folds is clear for {which(leads.eq('clear'))}."


def outcome(pair: pd.Series[Any]) -> str:
    """What a row of `differences` allows to be said."""
    if math.isnan(pair["low"]):
        return "the evaluation set allows no verdict"
    if pair["low"] <= 0 <= pair["high"]:
        return "neither is clearly better"
    return f"the clear winner is {in_sentence(pair['model' if pair['high'] < 0 else 'baseline'])}"


def standing(others: pd.DataFrame, higher_is_better: bool) -> pd.Series[str]:
    """Of each corpus' recommended model, from the other models' intervals against it, indexed by corpus."""
    clauses = {}
    for corpus, own in others.groupby("corpus", sort=False):
        above, below = own["low"] > 0, own["high"] < 0
        better, worse = (above, below) if higher_is_better else (below, above)
        if own["low"].isna().all():
            clauses[corpus] = "there is too little text for a verdict"
        elif better.any():
            clauses[corpus] = f"it is clearly behind {listing(own.loc[better, 'model'].map(in_sentence))}"
        else:
            clauses[corpus] = "it is clearly the best" if worse.all() else "no model is clearly the best"
    return pd.Series(clauses)
