"""Training on related corpora, and the rows of the models that are then tuned on the target."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lrlm_core.study import trials
from lrlm_core.study.analysis.rounds import row_of
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.csv_files import Row
from lrlm_core.study.jobs.training import Recipe, fit, tokenise
from lrlm_core.text.reading import Document
from lrlm_core.text.tokens import Tokens


def pretrain(output: Path, target: Path, sources: Sequence[Path], recipe: Recipe, settings: Mapping[str, Any]) -> None:
    """Train on the first round of several corpora together, less any sentence that the target corpus also has."""
    taken = set(SplitCorpus.load(target).tokens.lines())
    corpora = [SplitCorpus.load(source) for source in sources]
    rounds = [corpus.round(1) for corpus in corpora]
    texts = ("".join(f"{line}\n" for parts in rounds for line in parts[i].lines() if line not in taken) for i in (0, 1))
    train, valid = (Tokens.split([Document("the sources", text)]) for text in texts)
    fit(recipe, tokenise(recipe, corpora[0], train, settings).validated_on(valid), settings)[0].save(output)


def rows(scores: Sequence[Path], full_rates: Mapping[str, float]) -> list[Row]:
    """A tuned model's `rate_share` is its learning rate over its family's own."""
    listed = []
    for trial in trials.load(scores):
        listed.append(row_of(trial))
        if trial.conditions["pretrained"]:
            listed[-1]["rate_share"] = trial.settings["learning_rate"] / full_rates[trial.conditions["family"]]
    return listed
