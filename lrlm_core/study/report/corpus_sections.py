"""The sections on the corpora, and on how the study was made."""

import pandas as pd
import yaml

from lrlm_core.study.analysis.results import Results
from lrlm_core.study.report.blocks import Listing, Section, Table
from lrlm_core.study.report.wording import by_corpus, number, share

_DEPARTURES = (
    "Where the study departs from the thesis, or chooses where it is silent: text is {case}; repeated sentences are "
    "{repeats}; the RNN's state is reset at each sentence; the smaller training sets are nested and keep the full "
    "vocabulary; the RNN is trained by the {recipe} recipe (the thesis' own is rnnlm); and the final order, size and "
    "weight are chosen on all the rounds together."
)


def corpora(results: Results) -> Section:
    rows, split = results["corpora"].set_index("corpus"), results.config["split"]
    counts = {"sentences": "Sentences", "distinct_words": "Distinct words", "words": "Words"}
    rates = {"repeat_rate": "Repeats", "oov_rate": "Unknown words", "shared_8gram_rate": "In seen 8-grams"}
    cells = {label: rows[column].map("{:,}".format) for column, label in counts.items()}
    cells["Words per sentence"] = rows["words_per_sentence"].map(lambda value: number(value, 1))
    cells["Characters"] = rows["characters"].map("{:,}".format)
    cells |= {label: rows[column].map(share) for column, label in rates.items()}
    section = Section("Corpora")
    rule = results.config["unknown_words"]
    treatment = "scores as <unk>" if rule["unk_below"] > 1 or rule["unk_first"] else "leaves out"
    unknown = by_corpus(rows["oov_rate"], share)
    section.findings = [f"Word perplexity {treatment} the test words that the training text lacks: {unknown}."]
    section.blocks = [
        f"Each corpus is shuffled, {split['evaluation_share']:.0%} of it (or its fixed test set) is set aside for the "
        f"final evaluation, and the rest is cut into {split['folds']} folds. A round trains on {split['folds'] - 2} "
        f"folds, validates on one and tests on one; up to {split['rounds'] or split['folds']} rounds were run. "
        "Brackets and error bars give the standard error over rounds.",
        Table(
            "corpora",
            "The corpora as used, without punctuation (the thesis' Table 1). Repeats are a share of the raw "
            "sentences; unknown words, and words inside an 8-gram that the training part also has, of the first "
            "round's test words.",
            pd.DataFrame(cells),
        ),
    ]
    return section


def cleaning(results: Results) -> Section:
    found, title = results["cleaning"].set_index("corpus"), "What was dropped, and what looks damaged"
    if found.empty:
        return Section(title, blocks=["Nothing was dropped, and nothing looks damaged."])
    listed = {
        "What": found["kind"] + ": " + found["reason"],
        "Count": found["count"].map("{:,}".format),
        "Examples": found["examples"],
    }
    caption = "Lines that were dropped, and sentences that look damaged. Those that only look damaged were kept."
    return Section(title, blocks=[Table("cleaning", caption, pd.DataFrame(listed), prose=True)])


def method(results: Results) -> Section:
    config, record = results.config, results.record
    sources = pd.DataFrame(record["sources"]).set_index("corpus")
    credits = sources.groupby("corpus", sort=False)[["licence", "credit"]].first().replace("", "not stated")
    departures = _DEPARTURES.format(
        case="lower-cased" if config["prepare"]["case"] == "lower" else "left in its own case",
        repeats="kept once" if config["prepare"]["repeats"] == "drop" else "kept, all on one side of each split",
        recipe=config["rnn"]["recipe"],
    )
    checksums = "\n".join(
        f"{corpus}\n  {row['source']}\n  {row['sha256']}".rstrip() for corpus, row in sources.iterrows()
    )
    return Section(
        "How this was made",
        blocks=[
            "The method is that of Scarcella (2018), called the thesis here, with the comparison of model families "
            "that Shapiro (2020) calls for. " + departures,
            "Every table here is also in report/tables/ as CSV and LaTeX, and every figure in report/figures/ as "
            "PDF. The figures for each round are in tables/, and the trained models in models/.",
            Table("credits", "Licences and credits.", credits.rename(columns=str.capitalize), prose=True),
            Listing("Sources and SHA-256 checksums", checksums),
            Listing(
                "Config, with every default filled in",
                yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None),
            ),
            Listing("Versions", "\n".join(f"{name} {version}" for name, version in record["versions"].items())),
        ],
    )
