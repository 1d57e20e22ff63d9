"""The section on the final evaluation, which recommends a model."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from lrlm_core.study.analysis.results import Results, lowest, means
from lrlm_core.study.report import figures
from lrlm_core.study.report.blocks import Figure, Section, Table
from lrlm_core.study.report.wording import (
    by_corpus,
    decimals,
    model_label,
    number,
    share,
    signed_percent,
    winners,
)


def _bracketed(rows: pd.DataFrame, value: str, show: Callable[[float], str]) -> "pd.Series[str]":
    return rows[value].map(show) + " [" + rows["low"].map(show) + ", " + rows["high"].map(show) + "]"


def _with_intervals(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    text = _bracketed(rows, measure, number)
    if "seed_spread" in rows:
        spreads = zip(rows["seed_spread"], rows[measure].map(decimals), strict=True)
        text += ["" if pd.isna(spread) else f" ±{number(spread, places + 1)}" for spread, places in spreads]
    return means(rows.assign(text=text), "model", "text", "first").fillna("–").rename(columns=model_label)


def _recommendation(results: Results, final_rows: pd.DataFrame) -> str:
    """Chosen by cross-validation, so that the evaluation set only measures."""
    bits = means(results["families"], "model", "bits_per_character")
    measured = means(final_rows, "model", "bits_per_character")
    best, single = lowest(bits.filter(measured.columns)), lowest(bits.drop(columns="subword-mixture"))
    scores = pd.Series(np.diag(measured.loc[best.index, best.to_list()]), best.index)
    finding = (
        f"By cross-validation, the model to use is {winners('the ' + best.map(model_label))}. Its bits per character "
        f"on the evaluation set are {by_corpus(scores, number)}."
    )
    return finding + (
        "" if best.equals(single) else f" The best single model is {winners('the ' + single.map(model_label))}."
    )


def _verdict(pairs: pd.DataFrame) -> str:
    verdicts = pd.Series("neither model", pairs.index)
    verdicts[pairs["high"] < 0], verdicts[pairs["low"] > 0] = "the RNN", "the n-gram"
    gaps = by_corpus(pairs["percent"], signed_percent)
    return f"Among word models the clear winner is {winners(verdicts)}. The RNN's perplexity differs by {gaps}."


def _differences(rows: pd.DataFrame) -> list[Table | Figure]:
    short = partial(model_label, with_unit=False)
    rows = rows.assign(pair=rows["model"].map(short) + " against " + rows["baseline"].map(short))
    of_mixtures = rows[rows["model"] == "subword-mixture"]
    closest = of_mixtures.loc[of_mixtures.groupby("corpus", sort=False)["percent"].idxmax()]
    subwords = rows[rows["baseline"] == "subword-ngram"], closest.assign(pair="mixture against its best part")
    parts = {
        "differences": ("perplexity between word models", rows[rows["measure"] == "perplexity"]),
        "differences_subwords": ("bits per character between subword models", pd.concat(subwords)),
    }
    blocks: list[Table | Figure] = []
    for name, (what, own) in parts.items():
        if len(own):
            table = means(own.assign(text=_bracketed(own, "percent", signed_percent)), "pair", "text", "first")
            caption = f"Differences in {what}, with paired-bootstrap 95% intervals. Below zero, the first is better."
            blocks.append(Table(name, caption, table))
    if len(drawn := rows[rows["baseline"] == "subword-ngram"]):
        label = "Bits per character against the n-gram (%); lower is better"
        caption = "Each subword model against the subword n-gram, with paired-bootstrap 95% intervals."
        draw = partial(figures.intervals, drawn.assign(model=drawn["model"].map(short)), "percent", label, "model")
        blocks.append(Figure("against_ngram", caption, draw))
    return blocks


def final(results: Results) -> Section:
    rows, differences = results["final"], results["differences"]
    words, subwords = rows[rows["unit"] == "word"], rows[rows["unit"] != "word"]
    section = Section("Final evaluation")
    section.blocks.append(
        "The chosen models are retrained on the whole development set and scored once on the evaluation set. A "
        "figure is the mean over seeds, with its 95% bootstrap interval in square brackets and the standard "
        "deviation over seeds after ±."
        + (
            " The floor is what the generator of the artificial text itself scores on the same tokens, which no "
            "model can expect to beat."
            if rows["model"].str.endswith("floor").any()
            else ""
        )
    )
    if len(words):
        table = _with_intervals(words, "perplexity")
        table["unknown words"] = words.groupby("corpus")["oov_rate"].first().map(share)
        section.blocks.append(Table("final", "Perplexity of the word models (the thesis' Table 7).", table))
    if len(subwords):
        section.findings.append(_recommendation(results, subwords))
        if not results.config["neural"]["enabled"]:
            section.findings.append("The LSTM and the Transformer were not tried; the stage neural adds them.")
        table = _with_intervals(subwords, "bits_per_character").rename(
            columns=lambda label: label.removeprefix("subword ")
        )
        section.blocks += [
            (
                "Word models leave unknown words unspelt, so they cannot be compared with models that pay for every "
                "character. The recommendation rests on the latter."
            ),
            Table("final_subwords", f"Bits per character of the subword models ({subwords['unit'].iloc[0]}).", table),
        ]
    if len(differences):
        pairs = differences[(differences["model"] == "rnn") & (differences["baseline"] == "ngram")]
        section.findings += [_verdict(pairs.set_index("corpus"))] if len(pairs) else []
        section.blocks += _differences(differences)
    return section
