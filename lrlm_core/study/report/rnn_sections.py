"""The sections on the RNN: its size, its depth of back-propagation, its trainer, and punctuation."""

from functools import partial

import pandas as pd

from lrlm_core.study.analysis.results import Results, means, percent_change
from lrlm_core.study.report import figures
from lrlm_core.study.report.blocks import Figure, Section, Table
from lrlm_core.study.report.wording import by_corpus, cells, number, signed_percent, winners

_SMALL = 30
_LABELS = "Hidden units", "Perplexity"
_STEPS = {
    "rnnlm": "rnnlm (the thesis')",
    "rnnlm+classes": "+ classes by spelling",
    "rnnlm+biases": "+ output biases",
    "rnnlm+unknown": "+ unknown input",
    "rnnlm+optimiser": "+ optimiser",
    "tuned": "+ regularisation (tuned)",
}


def rnn(results: Results) -> Section:
    rows = results["rnn"]
    mean = means(rows, "hidden")
    finding = (
        f"The best RNN has {winners(mean.idxmin(axis=1).map('{} units'.format))}, with a perplexity of "
        f"{by_corpus(mean.min(axis=1), number)}."
    )
    if len(sizes := list(mean.columns)) > 1:
        last = percent_change(mean[sizes[-1]], mean[sizes[-2]])
        finding += (
            f" The last step, from {sizes[-2]} to {sizes[-1]} units, changes it by {by_corpus(last, signed_percent)}."
        )
    section = Section(
        "RNN size",
        [finding],
        [f"One sigmoid layer, with an output of {results.config['rnn']['classes']} frequency classes."],
    )
    small, large = rows[rows["hidden"] <= _SMALL], rows[rows["hidden"] > _SMALL]
    parts = [("rnn_size", "by hidden size", rows, "Figures 7 and 8", rows, "Tables 3 and 4")]
    if small["hidden"].nunique() > 1 and large["hidden"].nunique() > 1:
        parts = [
            ("rnn_small", "of small networks", small, "Figure 7", small, "Table 3"),
            ("rnn_size", "by hidden size", rows, "Figure 8", large, "Table 4"),
        ]
    for name, what, drawn, figure, listed, table in parts:
        if len(sizes) > 1:
            draw = partial(figures.lines, drawn, "hidden", "perplexity", _LABELS)
            section.blocks.append(Figure(name, f"Perplexity {what} (the thesis' {figure}).", draw))
        shown = cells(listed, "hidden").add_suffix(" units")
        section.blocks.append(Table(name, f"Perplexity {what} (the thesis' {table}).", shown))
    return section


def depth(results: Results) -> Section:
    rows = results["depth"]
    mean = means(rows, "depth")
    spread = percent_change(mean.max(axis=1), mean.min(axis=1))
    return Section(
        "Back-propagation depth",
        [
            f"Across depths from {mean.columns[0]} to {mean.columns[-1]} steps, the RNN's worst perplexity is above "
            f"its best by {by_corpus(spread)}."
        ],
        [
            Table(
                "depth",
                f"Perplexity by steps of back-propagation through time, at {rows['hidden'].iloc[0]} units.",
                cells(rows, "depth").add_prefix("Depth "),
            )
        ],
    )


def recipes(results: Results) -> Section:
    rows = results["recipes"]
    rows["step"] = rows["recipe"].map(_STEPS).fillna("5-gram")
    rows = pd.concat((rows[rows["model"] == "rnn"], rows[rows["model"] != "rnn"]))
    mean = means(rows, "step")
    first, last = mean.columns[0], mean.columns[-2]
    thesis, tuned = (by_corpus(mean[step] / mean["5-gram"], "{:.2f}".format) for step in (first, last))
    hidden, names = int(rows["hidden"].max()), list(rows["recipe"].dropna().unique())
    return Section(
        "The trainer or the language?",
        [
            f"As a multiple of the 5-gram's, the {hidden}-unit RNN's perplexity is {thesis} with the {names[0]} "
            f"recipe, and {tuned} with the {names[-1]} recipe."
        ],
        [
            (
                "Each step keeps the ones before it. What the steps remove of a gap to the n-gram is owed to the "
                "trainer; only what remains can be owed to the language."
            ),
            Figure(
                "recipes",
                "From the thesis' training to the default, beside the 5-gram.",
                lambda: figures.dots(rows, "perplexity", "step", "Perplexity"),
            ),
            Table("recipes", f"Perplexity after each step, at {hidden} units.", cells(rows, "step")),
        ],
    )


def punctuation(results: Results) -> Section:
    rows = results["punctuation"]
    stripped, kept = (rows[rows["variant"] == variant] for variant in ("strip", "keep"))
    series = {
        "punctuation stripped": stripped,
        "punctuation kept": kept,
        "kept, scored on words alone": kept.assign(perplexity=kept["words_only_perplexity"]),
    }
    without, with_marks, words_only = (means(own, "hidden") for own in series.values())
    change = percent_change(without, with_marks)
    drawn = pd.concat(own.assign(text=name) for name, own in series.items())
    parts = {name: means(own, "hidden").map(number) for name, own in series.items()}
    parts["change on stripping"] = change.map(signed_percent)
    shown = [size for size in without.columns if int(size) > _SMALL] if len(without.columns) > 6 else []
    table = pd.concat(
        {corpus: pd.DataFrame({name: part.loc[corpus] for name, part in parts.items()}).T for corpus in without.index}
    )
    table = table[shown or list(without.columns)].add_suffix(" units").rename_axis(["corpus", "text"])
    finding = (
        "On average over the sizes, stripping punctuation changes the RNN's perplexity by "
        f"{by_corpus(change.mean(axis=1), signed_percent)}. "
        "With the punctuated models scored on words alone, the change is "
        f"{by_corpus(percent_change(without, words_only).mean(axis=1), signed_percent)}."
    )
    return Section(
        "Punctuation",
        [finding],
        [
            (
                "This is the one comparison of perplexities over different tokens. Scoring the punctuated models on "
                "words and sentence ends alone shows how much is owed to easy punctuation tokens; the sentence end "
                "stays easy, since a full stop gives it away."
            ),
            Figure(
                "punctuation",
                "The RNN with and without punctuation (the thesis' Figure 9).",
                lambda: figures.lines(drawn, "hidden", "perplexity", _LABELS, "text"),
            ),
            Table("punctuation", "Perplexity with and without punctuation (the thesis' Table 5).", table),
        ],
    )
