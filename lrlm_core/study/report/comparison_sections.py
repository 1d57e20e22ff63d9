"""The sections that set models side by side: mixtures, data size and the final evaluation."""

import numpy as np
import pandas as pd

from lrlm_core.study.report import figures
from lrlm_core.study.report.blocks import Figure, Section, Table
from lrlm_core.study.report.results import Results, lowest, means, percent_change
from lrlm_core.study.report.wording import (
    by_corpus,
    cells,
    decimals,
    model_label,
    number,
    share,
    signed_percent,
    which,
    winners,
)


def interpolation(results: Results) -> Section:
    grid, rows = results["interpolation"], results["mixtures"]
    mean, weights = means(rows, "model"), means(rows, "model", "weight")["rnn"]
    gain = -percent_change(mean["mixture"], mean[["ngram", "rnn"]].min(axis=1))
    table = cells(rows, "model").rename(columns=model_label).assign(**{"RNN's weight": weights.map("{:.2f}".format)})
    labels = "Weight of the RNN", "Perplexity"
    return Section(
        "Interpolation",
        [
            f"The mixture of the word n-gram and RNN beats its two parts for {which(gain > 0)}; the gain over the "
            f"better of the two is {by_corpus(gain)}."
        ],
        [
            (
                "Each round chooses its order, its hidden size and its weight on its own validation fold, and is "
                "scored on its test fold."
            ),
            Figure(
                "interpolation",
                "Perplexity of the mixture by the RNN's weight (the thesis' Figure 10).",
                lambda: figures.lines(grid, "weight", "perplexity", labels),
            ),
            Table(
                "interpolation",
                "The best n-gram, the best RNN and their mixture at the fitted weight (the thesis' Table 6).",
                table,
            ),
        ],
    )


def data_size(results: Results) -> Section:
    rows = results["data_size"]
    rows["model"], rows["percent"] = rows["model"].map(model_label), 100 * rows["fraction"]
    least, most = rows["percent"].min(), rows["percent"].max()
    by_model = dict(iter(rows.groupby("model", sort=False)))
    rise = {
        model: percent_change(means(own, "percent")[least], means(own, "percent")[most])
        for model, own in by_model.items()
    }
    parts = {model: cells(own, "percent") for model, own in by_model.items()}
    missing = rows.assign(missing_share=rows.get("missing_share", 0)).fillna({"missing_share": 0})
    parts["tokens by the rule"] = means(missing, "percent", "missing_share").map(share)
    table = pd.concat(
        {
            corpus: pd.DataFrame({name: part.loc[corpus] for name, part in parts.items()}).T
            for corpus in rows["corpus"].unique()
        }
    )
    labels = "Share of the training text (%)", "Perplexity"
    return Section(
        "Data size",
        [
            f"With {least:g}% of the training text in place of {most:g}%, the n-gram's perplexity changes by "
            f"{by_corpus(rise['n-gram'], signed_percent)}, and the RNN's by {by_corpus(rise['RNN'], signed_percent)}."
        ],
        [
            f"The n-gram is of order {rows['order'].max():g} and the RNN has {rows['hidden'].max():g} units. Every "
            "point is scored on the same tokens, over the vocabulary of the whole training part. By one rule for "
            "both models, the words that a subset lacks share equally the probability that the validation fold gives "
            "to such words as a whole.",
            Figure(
                "data_size",
                "Perplexity by the amount of training text (the thesis' Figure 11).",
                lambda: figures.lines(rows, "percent", "perplexity", labels, "model"),
            ),
            Table(
                "data_size",
                "Perplexity by the share of training text.",
                table.rename(columns="{:g}%".format).rename_axis(["corpus", "model"]),
            ),
        ],
    )


def _with_intervals(rows: pd.DataFrame, measure: str) -> pd.DataFrame:
    text = rows[measure].map(number) + " [" + rows["low"].map(number) + ", " + rows["high"].map(number) + "]"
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
    verdicts = pd.Series("neither", pairs.index).mask(pairs["high"] < 0, "the RNN").mask(pairs["low"] > 0, "the n-gram")
    gaps = by_corpus(pairs["percent"], signed_percent)
    return f"Among word models the clear winner is {winners(verdicts)}. The RNN's perplexity differs by {gaps}."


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
        shown = differences[
            differences["baseline"].str.endswith("ngram") | differences["model"].str.endswith("mixture")
        ]
        pair = (
            shown["model"].map(model_label)
            + " against "
            + shown["baseline"].map(lambda model: model_label(model, with_unit=False))
        )
        text = (
            shown["percent"].map(signed_percent)
            + " ["
            + shown["low"].map(signed_percent)
            + ", "
            + shown["high"].map(signed_percent)
            + "]"
        )
        table = means(shown.assign(pair=pair, text=text), "pair", "text", "first")
        caption = (
            "Differences, with paired-bootstrap 95% intervals: in perplexity for word models, and in bits per "
            "character for subword models. Below zero, the first is better."
        )
        section.blocks.append(Table("differences", caption, table.T if len(table) < len(table.columns) else table))
    return section
