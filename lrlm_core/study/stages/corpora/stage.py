"""What each corpus holds (the thesis' Table 1), and what was dropped from it."""

from collections.abc import Iterator
from pathlib import Path

from lrlm_core.study.stages.base import CorpusPlan, Stage
from lrlm_core.study.stages.corpora import analysis
lazy from lrlm_core.study.report.report import Report


class Cleaning(Stage):
    has_key = False

    def applies_to(self, corpus: CorpusPlan) -> bool:
        return True

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        yield corpus.table("cleaning", analysis.cleaning, split=corpus.split)

    @staticmethod
    def section(report: Report) -> None:
        found = report.read("tables/cleaning.csv").set_index("corpus")
        report.section(
            "cleaning",
            "What was decided, what was dropped, and what looks damaged",
            text=["Nothing was dropped, and nothing looks damaged."] if found.empty else [],
        )
        if not found.empty:
            found["What"] = found["kind"] + ": " + found["reason"]
            found["Count"], found["Examples"] = (
                found["count"].map(lambda count: f"{count:,}" if count else ""),
                found["examples"],
            )
            caption = (
                "How the corpus was found to be spelt; the lines and characters that were dropped, the latter from the "
                "variant without punctuation; and text that looks damaged, which was kept."
            )
            report.table("cleaning", caption, found[["What", "Count", "Examples"]], prose=True)


class Corpora(Cleaning):
    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        yield corpus.table("corpora", analysis.corpora, corpus=corpus.text(), split=corpus.split)
        yield from super().plan(corpus)

    @staticmethod
    def section(report: Report) -> None:
        import pandas as pd

        from lrlm_core.study.report.wording import by_corpus, listing, number, share

        rows = report.read("tables/corpora.csv", publish=True).set_index("corpus")
        split, rule = report.config["split"], report.config["unknown_words"]
        treatment = "scores as <unk>" if rule["unk_below"] > 1 or rule["unk_first"] else "leaves out"
        text = []
        if len(report.fixed_splits) < len(rows):
            text.append(
                f"Each corpus is shuffled, {split['evaluation_share']:.0%} of it (or its fixed test set) is set aside "
                f"for the final evaluation, and the rest is cut into {split['folds']} folds. A round trains on "
                f"{split['folds'] - 2} folds, validates on one and tests on one; up to "
                f"{split['rounds'] or split['folds']} rounds were run. Brackets and error bars give the standard error "
                "over rounds."
            )
        if report.fixed_splits:
            text.append(
                f"There is one split of {listing(report.fixed_splits)}, and so one round. Its figures are of the test "
                "text, every choice is made on the validation text, and no model is trained on either."
            )
        unknown = by_corpus(rows["oov_rate"], share)
        finding = f"Word perplexity {treatment} the test words that the training text lacks: {unknown}."
        report.section("corpora", "Corpora", [finding], text)

        counts = {"sentences": "Sentences", "distinct_words": "Distinct words", "words": "Words"}
        rates = {"repeat_rate": "Repeats", "oov_rate": "Unknown words", "shared_8gram_rate": "In seen 8-grams"}
        shown = {label: rows[column].map("{:,}".format) for column, label in counts.items()}
        shown["Words per sentence"] = rows["words_per_sentence"].map(lambda value: number(value, 1))
        shown["Characters"] = rows["characters"].map("{:,}".format)
        shown |= {label: rows[column].map(share) for column, label in rates.items()}
        report.table(
            "corpora",
            "The corpora as the models see them (the thesis' Table 1). Repeats are a share of the raw sentences; "
            "unknown words, and words inside an 8-gram that the training part also has, of the first round's test "
            "words.",
            pd.DataFrame(shown),
        )
