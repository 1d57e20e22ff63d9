"""The sections on open vocabularies: units, model families, learning curves, transfer and typing."""

from functools import partial

import numpy as np
import pandas as pd

from lrlm_core.study.analysis.results import Results, chosen_by_validation, lowest, means, percent_change
from lrlm_core.study.report import figures
from lrlm_core.study.report.blocks import Figure, Section, Table
from lrlm_core.study.report.wording import (
    by_corpus,
    cells,
    listing,
    model_label,
    share,
    signed_percent,
    which,
    winners,
)

BITS, BITS_LABEL = "bits_per_character", "Bits per character"
_EFFORT = (
    "No family is tuned within the study, except that the n-gram's order is chosen on the validation fold. Each "
    "trained family runs with lrlm's defaults, which follow the size of the corpus, and stops by the validation "
    "fold. lrlm's manual states the effort that went into each family's defaults."
)


def _labelled(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(model=rows["model"].map(lambda model: model_label(model, with_unit=False)))


def _by_size(rows: pd.DataFrame) -> pd.DataFrame:
    """With each fraction's mean size, in thousands of words."""
    sizes = rows.groupby(["corpus", "fraction"])["words"].transform("mean") / 1000
    return rows.assign(size=sizes.map(lambda size: float(f"{size:.3g}")))


def subwords(results: Results) -> Section:
    rows = _labelled(chosen_by_validation(results["subwords"], "unit"))
    section = Section("The choice of unit")
    section.blocks.append(
        "Subword models spell every word, seen or not, so they are scored on all of the text: all bits spent over its "
        "characters, counting one for each line end. Pieces are fitted on the training part alone."
    )
    if rows["unit"].nunique() > 1:
        for model, own in rows.groupby("model", sort=False):
            section.findings.append(f"The {model}'s best unit is {winners(lowest(means(own, 'unit', BITS)))}.")
        draw = partial(figures.dots, rows, BITS, "unit", BITS_LABEL, "model")
        section.blocks.append(Figure("units", "Bits per character by unit.", draw))
    table = cells(rows.assign(pair=rows["model"] + ", " + rows["unit"]), "pair", BITS)
    caption = "Bits per character by model and unit."
    section.blocks.append(Table("units", caption, table.T if len(table.columns) > 6 else table))
    return section


def families(results: Results) -> Section:
    rows = _labelled(results["families"])
    mean = means(rows, "model", BITS)
    single = mean.drop(columns="mixture")
    gain = -percent_change(mean["mixture"], single.min(axis=1))
    timings = _labelled(results["timings"].query("unit != 'word'"))
    keys = ["corpus", "model", "unit", "round", "fraction"]
    timed = rows.join(timings.groupby(keys)["cpu_seconds"].sum(), on=keys, how="inner")
    timed["cpu_seconds"] = timed.groupby(["corpus", "model"])["cpu_seconds"].transform("mean").clip(lower=0.01)
    labels = "Processor seconds to train (log scale)", BITS_LABEL
    weights = means(rows[rows["model"] != "mixture"], "model", "weight").map("{:.2f}".format)
    return Section(
        "Model families",
        [
            f"In cross-validation on subwords, the best single family is {winners('the ' + lowest(single))}. Mixing "
            f"the families gains {by_corpus(gain)}."
        ],
        [
            _EFFORT,
            Table(
                "families",
                f"Bits per character of each family, and of their mixture ({rows['unit'].iloc[0]}).",
                cells(rows, "model", BITS),
            ),
            Table("family_weights", "Each family's weight in the mixture, fitted on the validation fold.", weights),
            Figure(
                "quality_and_time",
                "Quality against training time. Times vary from run to run, and do not count a GPU's.",
                lambda: figures.lines(timed, "cpu_seconds", BITS, labels, "model", log="x"),
            ),
        ],
    )


def _overtakes(own: "pd.Series[float]", ngram: "pd.Series[float]") -> str:
    """The size from which a family stays ahead, interpolated on a log scale; the series are indexed by size."""
    gaps, sizes = (own - ngram).to_numpy(), np.log(1000 * own.index.to_numpy(float))
    behind = np.flatnonzero(gaps >= 0)
    if not len(behind) or behind[-1] == len(gaps) - 1:
        return f"not by {np.exp(sizes[-1]):,.0f}" if len(behind) else f"already at {np.exp(sizes[0]):,.0f}"
    last = behind[-1]
    crossing = np.exp(np.interp(0, [-gaps[last], -gaps[last + 1]], sizes[last : last + 2]))
    return f"at about {float(f'{crossing:.2g}'):,.0f}"


def learning_curves(results: Results) -> Section:
    rows = _by_size(_labelled(results["learning_curves"]))
    crossings = {}
    for corpus, own in rows[rows["model"] != "mixture"].groupby("corpus", sort=False):
        curves = own.pivot_table(BITS, "size", "model", sort=False).sort_index()
        crossings[corpus] = {
            model: _overtakes(curves[model], curves["n-gram"]) for model in curves if model != "n-gram"
        }
    table = pd.DataFrame(crossings).T.rename_axis("corpus")
    counts = "; ".join(f"by the {model} model for {which(~table[model].str.startswith('not'))}" for model in table)
    labels = "Training words, in thousands (log scale)", BITS_LABEL
    return Section(
        "Learning curves",
        [f"With all the training text, the subword n-gram has been overtaken {counts}."],
        [
            "Each point has its own pieces, fitted on its own training text.",
            Figure(
                "learning_curves",
                "Bits per character by the amount of training text.",
                lambda: figures.lines(rows, "size", BITS, labels, "model", log="x"),
            ),
            Table("overtaking", "The number of training words at which each family overtakes the n-gram.", table),
        ],
    )


def transfer(results: Results) -> Section:
    rows = results["transfer"].fillna({"pretrained": False})
    rows = _by_size(_labelled(chosen_by_validation(rows, "fraction", "pretrained")))
    sources, target = listing(results.config["transfer"]["sources"]), rows["corpus"].iloc[0]
    trained = list(rows.loc[rows["pretrained"].astype(bool), "model"].unique())
    rows["model"] += np.where(rows["pretrained"].astype(bool), ", pretrained", "")
    curves = rows.pivot_table(BITS, "size", "model", sort=False).sort_index()
    changes = [
        f"the {model}'s bits per character by "
        + listing(
            f"{signed_percent(change)} at {1000 * float(str(size)):,.0f} words"
            for size, change in percent_change(curves[f"{model}, pretrained"], curves[model]).items()
        )
        for model in trained
    ]
    table = (
        cells(rows.assign(corpus=rows["model"]), "size", BITS)
        .rename(columns=lambda size: f"{1000 * size:,.0f} words")
        .rename_axis("model")
    )
    labels = f"Training words of {target}, in thousands (log scale)", BITS_LABEL
    return Section(
        "Do related languages help?",
        [f"On {target}, first training on {sources} changes {'; and '.join(changes)}."],
        [
            (
                f"A pretrained model learns its pieces and its weights from {sources}, and is then tuned and tested "
                f"on {target}, at the learning rate that does best on the validation fold. The others see {target} "
                "alone."
            ),
            Figure(
                "transfer",
                "With and without pretraining on related languages.",
                lambda: figures.lines(rows, "size", BITS, labels, "model", log="x"),
            ),
            Table("transfer", f"Bits per character on {target}.", table),
        ],
    )


def keyboard(results: Results) -> Section:
    rows, stage = results["keyboard"], results.config["keyboard"]
    rows["model"] = rows["model"].map(model_label)
    saved = means(rows, "model", "keystrokes_saved")
    errors = (100 * rows["standard_error"]).map(" ({:.1f})".format)
    rows["saved"] = rows["keystrokes_saved"].map(share) + errors
    rows["right"] = rows["next_word_accuracy"].map(share) + " / " + rows["next_word_offered"].map(share)
    tables = [means(rows, "model", column, "first") for column in ("saved", "right")]
    keys, words = (table.T if len(table) < len(table.columns) else table for table in tables)
    return Section(
        "At the keyboard",
        [
            f"A keyboard with {stage['suggestions']} suggestions saves most with {winners('the ' + lowest(-saved))}. "
            f"The keystrokes saved are {by_corpus(saved.max(axis=1), share)}."
        ],
        [
            (
                f"Each final model suggests words to a typist of about the first {stage['words']:,} words of the "
                "evaluation set, who taps a word as soon as it is offered, at the cost of one key. Word and subword "
                "models can be compared here, since all of the text is typed."
            ),
            Table("keystrokes", "Keystrokes saved, with the standard error over sentences.", keys),
            Table(
                "next_word",
                "Words that were the first suggestion / among the suggestions, before any letter was typed.",
                words,
            ),
        ],
    )
