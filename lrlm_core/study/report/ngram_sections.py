"""The sections on n-gram order and smoothing."""

import pandas as pd

from lrlm_core.study.analysis.results import Results, means, percent_change
from lrlm_core.study.report import figures
from lrlm_core.study.report.blocks import Figure, Section, Table
from lrlm_core.study.report.wording import by_corpus, cells, number, winners

_NEAR = 2  # Percent.
_MOST_COLUMNS = 7


def ngram(results: Results) -> Section:
    rows = results["ngram"]
    mean = means(rows, "order")
    near = percent_change(mean.div(mean.min(axis=1), axis=0), 1).le(_NEAR).idxmax(axis=1)
    finding = (
        f"Of the n-gram orders tried, the lowest within {_NEAR}% of the best is {winners(near.map(str))}. The best "
        f"perplexity is {by_corpus(mean.min(axis=1), number)}."
    )
    labels = "N-gram order", "Perplexity (log scale)"
    return Section(
        "N-gram order",
        [finding],
        [
            f"The smoothing is {results.config['ngram']['smoothing']}, with no count cut-offs.",
            Figure(
                "ngram_order",
                "Perplexity by n-gram order (the thesis' Figure 6).",
                lambda: figures.lines(rows, "order", "perplexity", labels, log="y"),
            ),
            Table(
                "ngram_order",
                "Perplexity by n-gram order (the thesis' Table 2).",
                cells(rows, "order").add_prefix("Order "),
            ),
        ],
    )


def smoothing(results: Results) -> Section:
    rows = results["smoothing"]
    rows["Training text"] = rows["fraction"].map(lambda fraction: f"{100 * fraction:g}% of the text")
    rows["ratio"] = rows["perplexity"] / rows.groupby(["corpus", "fraction", "round"])["perplexity"].transform("min")
    rows = rows.iloc[rows.groupby("smoothing")["ratio"].transform("mean").argsort(kind="stable")]
    rows = pd.concat(rows[rows["corpus"] == corpus] for corpus in results["smoothing"]["corpus"].unique())
    sizes = {label: means(own, "smoothing") for (_, label), own in rows.groupby(["fraction", "Training text"])}
    best = pd.DataFrame({label: mean.idxmin(axis=1) for label, mean in sizes.items()})
    largest = sizes[best.columns[-1]]
    finding = f"The best smoothing method is {winners(best.iloc[:, -1])}."
    if "modified-kneser-ney" in largest:
        gain = -percent_change(largest.min(axis=1), largest["modified-kneser-ney"])
        finding += f" Against modified Kneser-Ney it gains {by_corpus(gain)}."
    ranks, many = largest.rank(axis=1, method="min").astype(int).astype(str), len(largest) > _MOST_COLUMNS
    ranked = ranks if many else largest.map(number) + " [" + ranks + "]"
    near = rows[rows.groupby("smoothing")["ratio"].transform("median") < 2]
    label = "Perplexity as a multiple of the best method's"
    return Section(
        "Smoothing",
        [finding],
        [
            (
                f"All methods are of order {rows['order'].iloc[0]}. Those that fit weights or discounts do so on the "
                "validation fold."
            ),
            Figure(
                "smoothing",
                "Smoothing methods by corpus and data size, best first, less any at twice the best's perplexity.",
                lambda: figures.dots(near, "ratio", "smoothing", label, "Training text"),
            ),
            Table(
                "smoothing",
                f"{'Rank' if many else 'Perplexity and [rank]'} of each method, on {best.columns[-1]}.",
                ranked.T.rename_axis("method"),
            ),
            Table("smoothing_best", "The best method at each data size.", best, prose=True),
        ],
    )
