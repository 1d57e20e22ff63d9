"""The sections that set models side by side: mixtures and data size."""

import pandas as pd

from lrlm_core.study.analysis.results import Results, means, percent_change
from lrlm_core.study.report import figures
from lrlm_core.study.report.blocks import Figure, Section, Table
from lrlm_core.study.report.wording import (
    by_corpus,
    cells,
    model_label,
    share,
    signed_percent,
    which,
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
