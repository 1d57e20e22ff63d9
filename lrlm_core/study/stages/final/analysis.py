"""The final evaluation, with paired-bootstrap intervals (thesis 3.9)."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from lrlm_core._support.arrays import Floats
from lrlm_core.evaluation.bootstrap import Bootstrap
from lrlm_core.evaluation.comparison import Difference, fair_measure
from lrlm_core.evaluation.interpolation import interpolate
from lrlm_core.evaluation.scores import SCORED, Scores
from lrlm_core.study import trials
from lrlm_core.study.analysis.evidence import UnknownWords, bootstrap_of
from lrlm_core.study.analysis.rounds import figures
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.csv_files import Row
from lrlm_core.study.jobs import sources
from lrlm_core.text.vocabulary import Vocabulary, VocabularySettings


class Entry(NamedTuple):
    model: str
    unit: str | None  # None for another tool's scores.
    settings: Row
    runs: list[Scores]  # One for each seed.

    @property
    def measure(self) -> str:
        return "perplexity" if self.unit == "word" else "bits_per_character"


def _entries(selection: Mapping[str, Any], runs: Mapping[str, Sequence[Path]]) -> list[Entry]:
    entries = {}
    for name, scores in runs.items():
        seeds = trials.load(scores)
        entries[name] = Entry(
            name, seeds[0].conditions["unit"], seeds[0].settings_used, [trial.test for trial in seeds]
        )
    for name, weights in selection["mixtures"].items():
        parts = [entries[part] for part in weights]
        count = max(len(part.runs) for part in parts)
        mixed = [
            interpolate([part.runs[k % len(part.runs)] for part in parts], list(weights.values())) for k in range(count)
        ]
        entries[name] = Entry(name, trials.unit_of_mixture(part.unit for part in parts), {}, mixed)
        for part in parts:
            part.settings["weight"] = weights[part.model]
    return sorted(entries.values(), key=lambda entry: entry.unit != "word")


def _floors(corpus: SplitCorpus, generate: Mapping[str, Any], entries: Sequence[Entry]) -> Iterator[Entry]:
    """What the generator itself scores: on the word models' tokens, and on every character."""
    language, text = sources.language_of(generate), corpus.evaluation
    vocabulary, _ = Vocabulary.fit(corpus.development, VocabularySettings(), corpus.preparation)
    floor = Scores.given(language.log_probs(text.lines(), vocabulary.words), vocabulary, text)
    if any(entry.runs[0].signature == floor.signature for entry in entries):
        yield Entry("floor", "word", {}, [floor])
    if units := [entry.unit for entry in entries if entry.unit != "word"]:
        whole = Scores(
            language.log_probs(text.lines()), floor.flags | SCORED, "generator", floor.text, text.characters()
        )
        yield Entry("subword-floor", units[0], {}, [whole])


def _resampled(bootstrap: Bootstrap, entries: Sequence[Entry]) -> dict[tuple[str, str], Floats]:
    """Each model's figure on the text and on its resamples, by its name and each measure that it has."""
    resampled: dict[tuple[str, str], Floats] = {}
    having = {
        "perplexity": [entry for entry in entries if entry.unit == "word"],
        "bits_per_character": [entry for entry in entries if entry.runs[0].characters is not None],
    }
    for measure, own in having.items():
        if own:
            keys = [(entry.model, measure) for entry in own]
            resampled.update(zip(keys, bootstrap.each(measure, [entry.runs for entry in own]), strict=True))
    return resampled


def final(
    corpus: Path, selection: Path, runs: Mapping[str, Sequence[Path]], resamples: int, seed: int, generate: Any
) -> list[Row]:
    """`low`, `high` and `seed_spread` are of `measure`: perplexity for words, bits per character for the rest."""
    split, chosen = SplitCorpus.load(corpus), json.loads(selection.read_bytes())
    entries = _entries(chosen, runs)
    entries += list(_floors(split, generate, entries)) if generate else []
    bootstrap = bootstrap_of(split, resamples, seed)
    resampled, rows = _resampled(bootstrap, entries), []
    for entry in entries:
        value, low, high = bootstrap.interval(resampled[entry.model, entry.measure])
        row = {"model": entry.model, "unit": entry.unit} | entry.settings | figures(entry.runs[0])
        for measure in ("perplexity", "bits_per_character"):
            row[measure] = row[measure] and fmean(getattr(scores, measure) for scores in entry.runs)
        spread = pstdev(getattr(scores, entry.measure) for scores in entry.runs) if len(entry.runs) > 1 else None
        row |= {entry.measure: value, "measure": entry.measure, "low": low, "high": high}
        row["settings"] = trials.spelt(entry.settings)
        rows.append(row | {"seeds": len(entry.runs), "seed_spread": spread, "best": entry.model == chosen["best"]})
    return rows


def differences(
    corpus: Path, selection: Path, runs: Mapping[str, Sequence[Path]], resamples: int, seed: int
) -> list[Row]:
    """How far each model is above or below each earlier one with which it can be compared, in percent.

    An evaluation set that seems to be of another language gives no intervals, and so no winners.
    """
    entries, split = _entries(json.loads(selection.read_bytes()), runs), SplitCorpus.load(corpus)
    bootstrap = bootstrap_of(split, resamples, seed)
    withheld = {"low": math.nan, "high": math.nan} if UnknownWords.of(split).is_foreign else {}
    resampled, rows = _resampled(bootstrap, entries), []
    for baseline, entry in combinations(entries, 2):
        if measure := fair_measure([baseline.runs[0], entry.runs[0]]):
            own, other = resampled[entry.model, measure], resampled[baseline.model, measure]
            names = {"model": entry.model, "baseline": baseline.model, "measure": measure}
            rows.append(names | Difference.of(bootstrap, entry.model, own, baseline.model, other)._asdict() | withheld)
    return rows


def against(pairs: Sequence[Row], baseline: str) -> list[Row]:
    """From the rows of `differences`: every model that can be compared with the baseline, against it."""
    rows = []
    for pair in pairs:
        own = {name: pair[name] for name in ("model", "baseline", "measure", "percent", "low", "high")}
        if pair["model"] == baseline:
            turned = (100 / (1 + pair[name] / 100) - 100 for name in ("percent", "high", "low"))
            own |= dict(zip(("percent", "low", "high"), turned, strict=True))
            own |= {"model": pair["baseline"], "baseline": baseline}
        rows += [own] if own["baseline"] == baseline else []
    return rows
