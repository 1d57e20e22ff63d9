"""The facts behind a corpus' verdict: the recommended model's gain, its cost, and what undermines the result."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from lrlm_core._support import files, storage
from lrlm_core.evaluation.bootstrap import FEWEST_GROUPS, FEWEST_SENTENCES
from lrlm_core.evaluation.scores import Scores
from lrlm_core.model import Model
from lrlm_core.ngram.model import NgramModel, NgramSettings
from lrlm_core.study import trials
from lrlm_core.study.analysis.evidence import UnknownWords, bootstrap_of
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.csv_files import Row
from lrlm_core.study.running import paths
from lrlm_core.study.stages.corpora.analysis import shared_share
from lrlm_core.study.stages.final.analysis import against
from lrlm_core.study.stages.final.publishing import BEST, assembled
from lrlm_core.text import splits
from lrlm_core.text.tokens import first_words
from lrlm_core.text.vocabulary import VocabularySettings
lazy from lrlm_core.decoding.keyboard import type_out

_TYPED_WORDS = 40
_MUCH_SHARED, _MUCH_DAMAGED = 0.2, 0.02  # Shares of the evaluation set's words, and of the corpus' sentences.


def gains(selection: Path, differences: Path) -> list[Row]:
    """Every model that can be compared with the best n-gram, against it."""
    chosen = json.loads(selection.read_bytes())
    rows = against(json.loads(differences.read_bytes()), chosen["best_ngram"])
    return [row | {"best": row["model"] == chosen["best"]} for row in rows]


def doubling(corpus: Path, resamples: int, seed: int) -> list[Row]:
    """What a subword n-gram gained from the second half of the training text."""
    split = SplitCorpus.load(corpus)
    whole, text, scores = split.development, split.evaluation, []
    for part in (whole.select(splits.leading(np.arange(len(whole)), 0.5)), whole):
        training = NgramModel.tokenise(part, VocabularySettings("bpe:1000"), split.preparation, None, None)
        scores.append([Scores.of(NgramModel.fit(training, NgramSettings()), text)])
    bootstrap = bootstrap_of(split, resamples, seed)
    half, full = bootstrap.each("bits_per_character", scores)
    return [dict(zip(("percent", "low", "high"), bootstrap.interval(100 * (full / half - 1)), strict=True))]


def _described(model: Model) -> str:
    counts = Counter(part.label or part.family for part, _ in model.parts())
    if counts.total() == 1:
        unit = {"word": "words", "char": "characters"}.get(model.vocabulary.unit, model.vocabulary.unit)
        made = f"{f'{model.order}-gram' if isinstance(model, NgramModel) else next(iter(counts))} on {unit}"
    else:
        made = "mixture: " + " + ".join(label if count == 1 else f"{count} {label}s" for label, count in counts.items())
    return made + (", with document context" if model.looks_back == "document" else "")


def use(output: Path, corpus: Path, selection: Path, runs: Mapping[str, Path]) -> None:
    """What the recommended model and the best n-gram are, and how long the former takes over a key."""
    chosen = json.loads(selection.read_bytes())
    model, size = assembled(chosen["best"], chosen, runs)
    row = {"model": chosen["best"], "description": _described(model), "megabytes": size / 1e6}
    row |= {"baseline": chosen["best_ngram"], "has_arpa": bool(chosen["arpa"])}
    if name := chosen["best_ngram"] or chosen["arpa"]:
        ngram, size = assembled(name, chosen, runs)
        row |= {"ngram": _described(ngram), "ngram_file": f"{paths.model_file(name)}.lm", "ngram_megabytes": size / 1e6}
    _, milliseconds = type_out(model, first_words(SplitCorpus.load(corpus).evaluation, _TYPED_WORDS))
    timings = [{"model": BEST, "milliseconds_per_key": float(f"{milliseconds:.2g}")}]
    files.write_text(output, json.dumps({"row": row, "timings": timings}))


def objection(split: SplitCorpus) -> str | None:
    """Why there can be no verdict."""
    bootstrap, unknown, text = bootstrap_of(split, 0, 0), UnknownWords.of(split), split.evaluation
    if len(text) < FEWEST_SENTENCES:
        return (
            f"The text is too little for a verdict: the evaluation set has {text.lengths.sum():,} words in "
            f"{len(text)} sentences, and an interval needs {FEWEST_SENTENCES} sentences."
        )
    if unknown.is_foreign:
        return (
            f"The test text seems to be in another language or spelling, so there is no verdict: {unknown.found:.0%} "
            f"of its words are unknown, where about {unknown.expected:.0%} are expected."
        )
    if not bootstrap.is_enough:
        return (
            f"The documents are too few or too unequal for a verdict: those of the evaluation set are worth "
            f"{bootstrap.effective_groups:.1f} of equal size, and an interval needs {FEWEST_GROUPS}. Add more, or set "
            "`split_by: sentence`."
        )
    return None


def _cautions(split: SplitCorpus, header: storage.Header, runs: Mapping[str, Path]) -> Iterator[str]:
    if (shared := shared_share(split.development, split.evaluation)) > _MUCH_SHARED:
        yield (
            f"{shared:.0%} of the evaluation set's words are in runs of eight that the training text also has, which "
            "flatters the models that memorise."
        )
    if damage := [
        f"{finding['reason']} ({finding['count']:,})"
        for finding in header["findings"]
        if finding["kind"] == "looks damaged" and finding["count"] > _MUCH_DAMAGED * header["sentences_read"]
    ]:
        yield f"The text looks damaged: {'; '.join(damage)}."
    for trial in trials.load(runs.values()):
        yield from trial.conditions.get("cautions", ())


def verdict(corpus: Path, split: Path, used: Path, runs: Mapping[str, Path]) -> list[Row]:
    text = SplitCorpus.load(corpus)
    with storage.reading(split, "split") as (header, _):
        cautions = " ".join(_cautions(text, header, runs))
    return [json.loads(used.read_bytes())["row"] | {"objection": objection(text), "cautions": cautions or None}]
