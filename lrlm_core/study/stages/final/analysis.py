"""The final evaluation, with paired-bootstrap intervals (thesis 3.9)."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import pstdev
from typing import Any, NamedTuple

from lrlm_core._support.arrays import Floats
from lrlm_core.evaluation.bootstrap import Bootstrap, Interval
from lrlm_core.evaluation.interpolation import interpolate
from lrlm_core.evaluation.scores import SCORED, Scores, require_same_tokens
from lrlm_core.study import trials
from lrlm_core.study.analysis.rounds import figures
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.jobs import sources
from lrlm_core.study.report.csv_files import Row
from lrlm_core.text.vocabulary import Vocabulary, VocabularySettings


class Entry(NamedTuple):
    model: str
    unit: str
    settings: Row
    runs: list[Scores]  # One for each seed.

    @property
    def measure(self) -> str:
        return "perplexity" if self.unit == "word" else "bits_per_character"


def _entries(selection: Mapping[str, Any], folders: Sequence[Path]) -> list[Entry]:
    by_model = trials.grouped(trials.load(folder / "scores" for folder in folders), lambda trial: trial.model)
    entries = {}
    for name, runs in by_model.items():
        settings = {key: runs[0].settings.get(key) for key in ("order", "hidden")}
        entries[name] = Entry(name, runs[0].facts["unit"], settings, [trial.test for trial in runs])
    for name, weights in selection["mixtures"].items():
        parts = [entries[part] for part in weights]
        seeds = range(max(len(part.runs) for part in parts))
        mixed = [interpolate([part.runs[k % len(part.runs)] for part in parts], list(weights.values())) for k in seeds]
        entries[name] = Entry(name, parts[0].unit, {}, mixed)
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


def _measured(files: Sequence[Path], resamples: int, seed: int, generate: Any) -> list[tuple[Entry, Floats]]:
    corpus = SplitCorpus.load(files[0])
    entries = _entries(json.loads(files[1].read_bytes()), files[2:])
    entries += list(_floors(corpus, generate, entries)) if generate else []
    require_same_tokens([scores for entry in entries if entry.unit == "word" for scores in entry.runs])
    bootstrap = Bootstrap(corpus.split.groups[corpus.split.evaluation], resamples, seed)
    return [(entry, getattr(bootstrap, entry.measure)(entry.runs)) for entry in entries]


def final(files: Sequence[Path], resamples: int, seed: int, generate: Any) -> list[Row]:
    """`low`, `high` and `seed_spread` are of `measure`: perplexity for words, bits per character for subwords."""
    rows = []
    for entry, resampled in _measured(files, resamples, seed, generate):
        value, low, high = Interval.of(resampled)
        spread = pstdev(getattr(scores, entry.measure) for scores in entry.runs) if len(entry.runs) > 1 else None
        mean = {"perplexity": sum(scores.perplexity for scores in entry.runs) / len(entry.runs), entry.measure: value}
        interval = {"measure": entry.measure, "low": low, "high": high, "seeds": len(entry.runs), "seed_spread": spread}
        rows.append(
            {"model": entry.model, "unit": entry.unit} | entry.settings | figures(entry.runs[0]) | mean | interval
        )
    return rows


def differences(files: Sequence[Path], resamples: int, seed: int) -> list[Row]:
    """How far each model is above or below each earlier one of its unit, in percent."""
    rows = []
    for (baseline, below), (entry, above) in combinations(_measured(files, resamples, seed, None), 2):
        if baseline.unit == entry.unit:
            percent, low, high = Interval.of(100 * (above / below - 1))
            names = {"model": entry.model, "baseline": baseline.model, "measure": entry.measure}
            rows.append(
                names | {"difference": float(above[0] - below[0]), "percent": percent, "low": low, "high": high}
            )
    return rows
