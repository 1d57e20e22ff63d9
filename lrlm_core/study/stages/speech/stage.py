"""Each final model's error rate in speech recognition, for a corpus that names a recogniser's output."""

from collections.abc import Iterator
from pathlib import Path

from lrlm_core.study.jobs.kinds import CORPUS
from lrlm_core.study.running import paths
from lrlm_core.study.running.kind import Kind, Needs
from lrlm_core.study.stages.base import Config, CorpusPlan, Stage
from lrlm_core.study.stages.final.stage import Final
from lrlm_core.study.stages.speech import jobs
lazy from lrlm_core.study.report.report import Report

DECODE = Kind("decode", jobs.decode, f"{CORPUS}/speech/{{model}}.json")
_SECONDS_PER_BYTE = 1e-5


class Speech(Stage):
    has_key = False

    def check(self, config: Config) -> None:
        if any(corpus.speech for corpus in config.corpora) and not config.of(Final).enabled:
            raise ValueError("a corpus' speech is decoded with the final models, so it needs final")

    def plan(self, corpus: CorpusPlan) -> Iterator[Path]:
        if not ((speech := corpus.settings.speech) and (published := corpus.config.of(Final).published(corpus))):
            return
        named = speech.model_dump(exclude={"references"}, exclude_none=True)
        given = {name: corpus.user_file(path) for name, path in named.items()}
        seconds = 60 + _SECONDS_PER_BYTE * sum(Path(file["path"]).stat().st_size for file in given.values())
        decoded = {
            model: corpus.study.add(
                DECODE,
                corpus.place | {"model": paths.model_file(model)},
                Needs(corpus.costs.publishing._replace(seconds=seconds)),
                card=published.card,
                figures=published.figures,
                model=model,
                given=given,
                references=list(map(corpus.user_file, speech.references)),
                language=corpus.settings.language,
            )
            for model in published.models
        }
        seed = corpus.config.seed
        yield corpus.table("speech", jobs.error_rates, decoded=decoded, selection=published.selection, seed=seed)
        yield corpus.table("speech_agreement", jobs.agreement, decoded=decoded, seed=seed)

    @staticmethod
    def section(report: Report) -> None:
        from lrlm_core.study.report import figures
        from lrlm_core.study.report.wording import (
            by_corpus,
            interval,
            model_label,
            number,
            share,
            signed,
            standing,
            winners,
            with_interval,
        )

        rows = report.read("tables/speech.csv", publish=True).set_index("corpus")
        own, others = rows[rows["model"] == rows["baseline"]], rows[rows["model"] != rows["baseline"]]
        findings = [
            f"With the recommended model, the words wrong are {by_corpus(own['word_error_rate'], share)}; with none, "
            f"{by_corpus(own['greedy_word_error_rate'], share)}."
        ]
        if len(others):
            findings.append(f"In words wrong, {winners(standing(others, higher_is_better=False))}.")
        agree, disagree = report.read("tables/speech_agreement.csv", publish=True)[["agree", "disagree"]].sum()
        findings.append(
            "Where two models' error rates clearly differ, the one with fewer bits per character makes fewer errors in "
            f"{agree} of {agree + disagree} cases."
            if agree + disagree
            else "No two models that have bits per character clearly differ in errors, so this test cannot say whether "
            "the one predicts the other."
        )
        method = (
            "Each final model decodes the recogniser's output by beam search. The weights are fitted on the utterances "
            "to tune on, if there are any. The references were taken out of the corpus before it was split."
        )
        report.section("speech", "Speech recognition", findings, [method])

        # %%
        rows = report.read("tables/speech.csv")
        rows = rows.reindex(columns=rows.columns.union(["bits_per_character"]))
        rows["Against the recommended (points)"] = with_interval(rows, "points", signed).where(
            rows["model"] != rows["baseline"], "recommended"
        )
        rows["model"], rows["Bits per character"] = (
            rows["model"].map(model_label),
            rows["bits_per_character"].map(number),
        )
        rates = rows[["word_error_rate", "rate_low", "rate_high"]].to_numpy()
        rows["Words wrong"] = [f"{share(rate)} {interval(low, high, share)}" for rate, low, high in rates]
        rows["Characters wrong"] = rows["character_error_rate"].map(share)
        shown = ["Bits per character", "Words wrong", "Against the recommended (points)", "Characters wrong"]
        caption = "Error rates, with 95% intervals over utterances, beside bits per character on the evaluation set."
        report.table("speech", caption, rows.set_index(["corpus", "model"])[shown])
        if len(drawn := rows.dropna(subset="bits_per_character")) > 1:
            drawn = drawn.assign(wrong=100 * drawn["word_error_rate"], bits=drawn["bits_per_character"].round(3))
            figure = figures.lines(drawn, "bits", "wrong", ("Bits per character", "Words wrong (%)"), "model")
            report.figure("speech", "Words wrong against bits per character.", figure, publish=True)
