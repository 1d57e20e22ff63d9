"""Training a chosen model for the last time, and scoring the evaluation set (thesis 3.9)."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lrlm_core.study import trials
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.jobs.training import Recipe, fit, model_beside, score, tokenise
from lrlm_core.study.trials import Trial


def retrain(
    output: Path, corpus: Path, selection: Path, model: str, recipe: Recipe, run: int, candidates: Sequence[Path]
) -> None:
    """The first run keeps its model beside its scores. Each later run takes the next seed.

    After cross-validation it trains on the whole development set, following the median round's schedule. With a fixed
    split it trains as the one round did, so the first run takes that round's model from among `candidates`, if kept.
    """
    split, chosen = SplitCorpus.load(corpus), json.loads(selection.read_bytes())["models"][model]
    settings = chosen["settings"] | ({"seed": chosen["settings"]["seed"] + run - 1} if run > 1 else {})
    recipe["units"] = recipe["units"] | {"unit": chosen["unit"]}
    for scores in filter(lambda scores: model_beside(scores).exists(), candidates):
        if [(trial.conditions["unit"], trial.settings) for trial in trials.load([scores])] == [
            (chosen["unit"], settings)
        ]:
            shutil.copyfile(scores, output)
            shutil.copyfile(model_beside(scores), model_beside(output))
            return
    training = tokenise(recipe, split, split.development, settings)
    if split.split.is_fixed:
        training = training.validated_on(split.round(1)[1])
    else:
        training = replace(training, schedule=chosen["schedule"])
    trained, conditions = fit(recipe, training, settings)
    text = split.evaluation
    trials.save(output, [Trial(conditions, settings, score(recipe, trained, text).tied_to(text))])
    if run == 1:
        trained.save(model_beside(output))
