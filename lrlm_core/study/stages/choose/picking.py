"""From the candidates to the models that go on to the final evaluation. Validation text alone decides."""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from lrlm_core import families
from lrlm_core._support import files
from lrlm_core.evaluation.bootstrap import Bootstrap
from lrlm_core.evaluation.comparison import Difference
from lrlm_core.evaluation.scores import Scores
from lrlm_core.mixing.combining import combine
from lrlm_core.study import trials
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.csv_files import Row
from lrlm_core.study.jobs.training import model_beside
from lrlm_core.study.stages.choose.training import USUAL, cost_of
from lrlm_core.study.trials import Trial
from lrlm_core.text.tokens import first_words

BASELINE, NGRAM, WORD_NGRAM, MIXTURE = ROLES = "kneser-ney", "chosen-ngram", "chosen-word-ngram", "chosen-mixture"

_SUITS: dict[str, Callable[[Row], bool]] = {
    BASELINE: lambda row: row["bits"] and row["settings"]["smoothing"] == USUAL,
    NGRAM: lambda row: row["bits"],
    WORD_NGRAM: lambda row: not row["bits"],
}


def _listed(listings: Sequence[Path]) -> list[Row]:
    return [
        row | {"file": row["file"] and listing.with_name(row["file"])}
        for listing in listings
        for row in json.loads(listing.read_bytes())["candidates"]
    ]


def _best(rows: Sequence[Row], role: str) -> Row:
    return min((row for row in rows if row["file"] and _SUITS[role](row)), key=cost_of)


def _send_on(output: Path, corpus: Path, file: Path, conditions: Row, settings: Row) -> None:
    model, (_, valid, test) = families.load(file), SplitCorpus.load(corpus).round(1)
    on_test, on_valid = (Scores.of(model, part).tied_to(part) for part in (test, valid))
    trials.save(output, [Trial(conditions | {"round": 1, "fixed_split": True}, settings, on_test, on_valid)])
    shutil.copyfile(file, model_beside(output))


def pick(output: Path, corpus: Path, ngrams: Sequence[Path], role: str) -> None:
    row = _best(_listed(ngrams), role)
    _send_on(output, corpus, row["file"], row["conditions"], row["settings"])


def mix(output: Path, corpus: Path, plan: Path, ngrams: Sequence[Path], networks: Sequence[Path]) -> None:
    """The networks, with the best n-gram on their unit, on any subwords, and on words. `output` lists the weights."""
    counted, planned = _listed(ngrams), json.loads(plan.read_bytes())
    shared = [row for row in counted if row["conditions"]["unit"] == planned["ngrams"]["shared"]["unit"]]
    rows = sorted((row for row in _listed(networks) if row["file"]), key=cost_of)
    rows += _best(counted, NGRAM), _best(shared, NGRAM), _best(counted, WORD_NGRAM)
    parts = list(dict.fromkeys(row["file"] for row in rows))
    valid = first_words(SplitCorpus.load(corpus).round(1)[1], planned["sizes"]["mixing_words"])
    mixture = combine(list(map(families.load, parts)), None, lambda _: valid)
    mixture.save(model_beside(output))
    files.write_text(output, json.dumps(dict(zip(map(_key, parts), mixture.weights, strict=True))))


def _key(file: Path) -> str:
    return f"{file.parent.name}/{file.name}"


def score_mixture(output: Path, corpus: Path, plan: Path, weights: Path) -> None:
    conditions = {"family": "mixture", "unit": trials.SEVERAL_UNITS, "schedule": None, "epochs_kept": None}
    conditions |= {"cautions": json.loads(plan.read_bytes())["cautions"]}
    _send_on(output, corpus, model_beside(weights), conditions, {})


def candidates(listings: Sequence[Path], weights: Path) -> list[Row]:
    """With the settings that ran."""
    mixed, rows = json.loads(weights.read_bytes()), []
    for row in _listed(listings):
        made = row["conditions"]
        ran = {name: value for name, value in (row["settings"] | made["chosen"]).items() if name != "threads"}
        rows.append(
            {"family": made["family"], "unit": made["units"]["unit"], **ran, "share": row.get("share")}
            | {"epochs_kept": made["epochs_kept"], "valid_bits_per_character": row["bits"]}
            | {"valid_perplexity": row["perplexity"], "weight": row["file"] and mixed.get(_key(row["file"]))}
        )
    return rows


def adapting(corpus: Path, plan: Path, weights: Path, baseline: Path, seed: int) -> list[Row]:
    """The mixture as it adapts, against itself and the baseline as they are, on the start of the evaluation set."""
    if not (words := json.loads(plan.read_bytes())["adapting_words"]):
        return []
    split = SplitCorpus.load(corpus)
    text = first_words(split.evaluation, words)
    mixture, usual = (families.load(model_beside(file)) for file in (weights, baseline))
    scores = [
        [Scores.of(model, text, adapt=adapt)] for model, adapt in ((mixture, True), (mixture, False), (usual, False))
    ]
    bootstrap = Bootstrap(split.split.groups[split.split.evaluation][: len(text)], text.lengths, 1000, seed)
    own, *others = bootstrap.each("bits_per_character", scores)
    return [
        Difference.of(bootstrap, MIXTURE, own, name, other)._asdict()
        | {"bits_per_character": own[0], "words": int(np.sum(text.lengths))}
        for name, other in zip((MIXTURE, BASELINE), others, strict=True)
    ]
