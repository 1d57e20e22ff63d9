"""A corpus' final models, ready to use, with their card."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lrlm_core import families
from lrlm_core._support import files
from lrlm_core.mixing.mixture import Mixture
from lrlm_core.study.report import markdown
from lrlm_core.text.tokens import MARKERS


def publish(output: Path, selection: Path, final: Path, runs: Sequence[Path], corpus: Mapping[str, Any]) -> None:
    """`runs` holds the first run of each selected model, in a folder named after the model."""
    output.mkdir(parents=True, exist_ok=True)
    models = {run.parent.name: families.load(run / "model") for run in runs}
    for run in runs:
        with (run / "model").open("rb") as source, files.replacing(output / f"{run.parent.name}.lm") as target:
            shutil.copyfileobj(source, target)
    for name, weights in json.loads(selection.read_bytes())["mixtures"].items():
        Mixture([models[part] for part in weights], list(weights.values())).save(output / f"{name}.lm")
    if ngram := models.get("ngram"):
        ngram.save(output / "ngram.arpa")
        files.write_text(output / "words.txt", "".join(f"{word}\n" for word in ngram.vocabulary.words[len(MARKERS) :]))
    markdown.write(
        output / "README.md",
        Path(__file__).with_suffix(".md.jinja"),
        corpus=corpus,
        preparation=next(iter(models.values())).vocabulary.preparation,
        rows=[row for row in json.loads(final.read_bytes()) if not row["model"].endswith("floor")],
        has_arpa=bool(ngram),
    )
