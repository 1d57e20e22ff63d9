"""Decoding a corpus' recordings with each final model, and the error rates."""

import json
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from lrlm_core import families
from lrlm_core._support import files
from lrlm_core.evaluation.bootstrap import Bootstrap
from lrlm_core.study.csv_files import Row
from lrlm_core.study.jobs import sources
from lrlm_core.study.jobs.sources import UserFile, as_planned
from lrlm_core.study.stages.final.publishing import file_of
lazy from lrlm_core.decoding import recognition, tuning
lazy from lrlm_core.decoding.emissions import Emissions
lazy from lrlm_core.decoding.labels import Labels


def decode(
    output: Path,
    card: Path,
    figures: Path,
    model: str,
    given: Mapping[str, UserFile],
    references: Sequence[UserFile],
    language: str | None,
) -> None:
    """`given` has the `emissions`, the `labels` and any emissions to `tune` on."""
    with as_planned(list(given.values())):
        labels, loaded = Labels(given["labels"]["path"], language), families.load(file_of(card, model))
        heard = {name: Emissions(given[name]["path"], labels) for name in ("emissions", "tune") if name in given}
        truth, settings = sources.references(references), recognition.DecodeSettings()
        tuning.references_of(heard["emissions"].utterances, truth)
        result = recognition.decode(loaded, heard["emissions"], labels, truth, heard.get("tune"), settings)
    assert result.words and result.characters
    bits = next(row["bits_per_character"] for row in json.loads(figures.read_bytes()) if row["model"] == model)
    row = {
        "bits_per_character": bits,
        "word_error_rate": result.words.value,
        "character_error_rate": result.characters.value,
    }
    row |= {"greedy_word_error_rate": result.words.first_pass} | result.weights
    files.write_text(output, json.dumps({"row": row, "errors": result.words.errors, "words": result.words.lengths}))


def _resampled(decoded: Mapping[str, Path], seed: int) -> tuple[Bootstrap, dict[str, np.ndarray]]:
    found = [json.loads(file.read_bytes()) for file in decoded.values()]
    bootstrap = Bootstrap(np.arange(len(words := np.array(found[0]["words"]))), words, 1000, seed)
    return bootstrap, dict(zip(decoded, bootstrap.ratios([own["errors"] for own in found], words), strict=True))


def _row(decoded: Path) -> Row:
    return json.loads(decoded.read_bytes())["row"]


def error_rates(decoded: Mapping[str, Path], selection: Path, seed: int) -> list[Row]:
    """`points` is the difference in words wrong from the recommended model."""
    bootstrap, rates = _resampled(decoded, seed)
    best, rows = json.loads(selection.read_bytes())["best"], []
    for name, file in decoded.items():
        row = {"model": name} | _row(file)
        _, row["rate_low"], row["rate_high"] = bootstrap.interval(rates[name])
        row["points"], row["low"], row["high"] = bootstrap.interval(100 * (rates[name] - rates[best]))
        rows.append(row | {"baseline": best})
    return rows


def agreement(decoded: Mapping[str, Path], seed: int) -> list[Row]:
    """Of the pairs of models that have bits per character: those whose error rates clearly differ, and which way."""
    bootstrap, rates = _resampled(decoded, seed)
    bits = {name: _row(file)["bits_per_character"] for name, file in decoded.items()}
    fewest_first = sorted((name for name in decoded if bits[name]), key=bits.__getitem__)
    gaps = [bootstrap.interval(rates[more] - rates[fewer]) for fewer, more in combinations(fewest_first, 2)]
    agree, disagree = sum(gap.low > 0 for gap in gaps), sum(gap.high < 0 for gap in gaps)
    return [{"pairs": len(gaps), "agree": agree, "disagree": disagree}]
