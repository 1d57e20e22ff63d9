"""Every family on its best subword unit, and their mixture: the comparison that Shapiro (2020) calls for."""

from collections.abc import Iterator
from pathlib import Path

lazy from pandas import DataFrame

from lrlm_core.study.analysis.mixtures import mixtures
from lrlm_core.study.stages.base import CorpusPlan, Stage
lazy from lrlm_core.study.analysis.over_rounds import BITS, gain_of_mixture, over_rounds
lazy from lrlm_core.study.analysis.results import Results
lazy from lrlm_core.study.report.report import Report


class Families(Stage):
    has_key = False

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        if (subwords := corpus.config.stages["subwords"]).enabled:
            runs = (run for contender in subwords.contenders(corpus) for run in contender.runs)
            yield corpus.table("families", mixtures, scores=corpus.train(runs))

    @staticmethod
    def statistics(results: Results) -> dict[str, DataFrame]:
        rows, keys = results.rounds("families"), ["corpus", "model", "unit", "round", "fraction"]
        models = over_rounds(rows, "model", "first", (), BITS, ["weight"])
        timed = rows.join(results.rounds("timings").groupby(keys)["cpu_seconds"].sum(), on=keys, how="inner")
        times = over_rounds(timed, "model", "first", (), BITS, ["cpu_seconds"])
        times = times[["corpus", "model", BITS, "standard_error", "cpu_seconds"]]
        return {"families": models, "families_gain": gain_of_mixture(models, BITS), "families_timings": times}

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import by_corpus, cells, family_label, support, wide, winners

        best = report.read("statistics/families_gain.csv").set_index("corpus")
        finding = (
            f"Among the families on subwords, validation chooses {winners('the ' + best['model'].map(family_label))}. "
            f"Against that, their mixture gains {by_corpus(best['gain'])}. {support(best['lead'])}"
        )
        method = (
            "The validation fold chooses each family's unit and the n-gram's order; nothing else is tuned here. "
            "What the config does not set follows the size of the corpus, and training stops by the validation fold. "
            "tables/families.csv has the settings that ran, and lrlm's manual states the effort that went into each "
            "family's defaults."
        )
        report.section("families", "Model families", [finding], [method])
        rows = report.read("statistics/families.csv", publish=True)
        rows["model"] = rows["model"].map(family_label)
        caption = "Bits per character of each family, and of their mixture."
        report.table("families", caption, cells(rows, "model", "bits_per_character"))
        weights = wide(rows[rows["model"] != "mixture"], "model", "weight").map("{:.2f}".format)
        report.table("family_weights", "Each family's weight in the mixture, fitted on the validation fold.", weights)

        # %%
        times = report.read("statistics/families_timings.csv")
        times["model"], times["cpu_seconds"] = times["model"].map(family_label), times["cpu_seconds"].clip(lower=0.01)
        labels = "Processor seconds to train (log scale)", "Bits per character"
        report.figure(
            "quality_and_time",
            "Quality against training time. Times vary from run to run, and do not count a GPU's.",
            figures.lines(times, "cpu_seconds", "bits_per_character", labels, series="model", log="x"),
        )
