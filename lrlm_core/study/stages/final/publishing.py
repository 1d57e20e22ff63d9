"""A corpus' final models, ready to use, with their card."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lrlm_core import families
from lrlm_core._support import files
from lrlm_core.mixing.combining import combine
from lrlm_core.model import Model
from lrlm_core.ngram.model import NgramModel
from lrlm_core.study.jobs.training import model_beside
from lrlm_core.study.report import markdown
from lrlm_core.study.running.paths import model_file
from lrlm_core.text.tokens import MARKERS

BEST = "best"


def file_of(card: Path, model: str) -> Path:
    return card.with_name(f"{model_file(model)}.lm")


def assembled(name: str, chosen: Mapping[str, Any], runs: Mapping[str, Path]) -> tuple[Model, int]:
    """A final model, from where the jobs left it or its parts; and the size of those files in bytes."""
    weights = chosen["mixtures"].get(name, {name: 1})
    paths = [model_beside(runs[part]) for part in weights]
    parts = list(map(families.load, paths))
    model = combine(parts, list(weights.values()), None) if parts[1:] else parts[0]
    return model, sum(path.stat().st_size for path in paths)


def publish(output: Path, selection: Path, figures: Path, runs: Mapping[str, Path], corpus: Mapping[str, str]) -> None:
    """`output` is the card, and the models go beside it. `runs` has the scores of each model's first run."""
    chosen = json.loads(selection.read_bytes())
    for name, scores in runs.items():
        shutil.copyfile(model_beside(scores), file_of(output, name))
    for name in chosen["mixtures"]:
        assembled(name, chosen, runs)[0].save(file_of(output, name))
    shutil.copyfile(file_of(output, chosen["best"]), file_of(output, BEST))
    if chosen["arpa"]:
        ngram = families.load(file_of(output, chosen["arpa"]))
        assert isinstance(ngram, NgramModel)
        ngram.for_kenlm().save(output.with_name("ngram.arpa"))
        words = ngram.vocabulary.words[len(MARKERS) :]
        files.write_text(output.with_name("words.txt"), "".join(f"{word}\n" for word in words))
    rows = [row | {"file": file_of(output, row["model"]).name} for row in json.loads(figures.read_bytes())]
    markdown.write(
        output,
        Path(__file__).with_suffix(".md.jinja"),
        corpus=corpus,
        preparation=families.vocabulary_of(file_of(output, BEST)).preparation,
        rows=[row for row in rows if row["model"] in runs or row["model"] in chosen["mixtures"]],
        has_arpa=bool(chosen["arpa"]),
    )
