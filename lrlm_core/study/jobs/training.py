"""The jobs that train a model of any family and keep its scores."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lrlm_core import families
from lrlm_core.evaluation.scores import PUNCTUATION, Scores
from lrlm_core.model import Model, Training
from lrlm_core.study import trials
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.jobs.data_size import FullVocabulary
from lrlm_core.study.trials import Trial
from lrlm_core.text import splits
from lrlm_core.text.reading import Document
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import Vocabulary, VocabularySettings


def _vocabulary(corpus: SplitCorpus, text: Tokens, unit: str, unknown_words: Mapping[str, Any]) -> Training:
    settings = VocabularySettings(unit, **unknown_words if unit == "word" else {})
    return Training(*Vocabulary.fit(text, settings, corpus.preparation), show_progress=True)


def _fit(family: str, training: Training, settings: Mapping[str, Any]) -> tuple[Model, dict[str, Any]]:
    kind, start = families.family(family), time.process_time()
    chosen = dict(settings)
    if share := chosen.pop("rate_share", None):
        chosen["learning_rate"] = share * vars(kind.settings())["learning_rate"]
    model = kind.fit(training, kind.settings.from_mapping(chosen))
    for note in model.info.get("notes", ()):
        print(f"note: {note}")
    return model, {"family": family, "schedule": model.info.get("schedule"), "seconds": time.process_time() - start}


def _with_punctuation(scores: Scores, text: Tokens) -> Scores:
    from lrlm_core.text.words import is_word

    marks = ~np.fromiter(map(is_word, text.words), bool)
    return replace(scores, flags=scores.flags + marks[text.ids].view(np.uint8) * PUNCTUATION)


def cross_validate(
    corpus: SplitCorpus,
    family: str,
    grid: Sequence[Mapping[str, Any]],
    unit: str,
    unknown_words: Mapping[str, Any],
    round: int,
    fraction: float,
    start_from: Model | None = None,
) -> list[Trial]:
    """Train each setting of a grid on one round's training part, or a fraction of it; score its other two parts."""
    whole, valid, test = corpus.round(round)
    text = whole.select(splits.leading(np.arange(len(whole)), fraction))
    if start_from:
        ids = start_from.vocabulary.encode(text).ids
        training = Training(start_from.vocabulary, ids, start_from=start_from, show_progress=True)
    else:
        training = _vocabulary(corpus, text, unit, unknown_words)
    training = replace(training, valid=training.vocabulary.encode(valid))
    variant = corpus.preparation.punctuation
    facts = {"unit": unit, "variant": variant, "round": round, "fraction": fraction, "words": int(text.lengths.sum())}
    if start_from:
        facts["pretrained"] = True
    full = None
    if unit == "word" and fraction < 1:
        full = _vocabulary(corpus, whole, unit, unknown_words).vocabulary

    def scorer(part: Tokens) -> Callable[[Model], Scores]:
        encoded = training.vocabulary.encode(part)
        rule = FullVocabulary(full, training.vocabulary, valid, part) if full else None
        if rule and part is test:
            facts["missing_share"] = rule.missing_share

        def score(model: Model) -> Scores:
            log_probs = model.log_probs(encoded.ids)
            scores = rule.extend(log_probs) if rule else Scores.given(log_probs, training.vocabulary, part, encoded)
            return _with_punctuation(scores, part) if variant == "keep" and unit == "word" else scores

        return score

    on_test, on_valid = scorer(test), scorer(valid)
    results = []
    for settings in grid:
        model, made = _fit(family, training, settings)
        results.append(Trial(facts | made, dict(settings), on_test(model), on_valid(model)))
    return results


def retrain(output: Path, corpus_file: Path, selection: Path, model: str, run: int, unknown_words: Any) -> None:
    """Train a chosen model on the whole development set, and score the evaluation set (thesis 3.9).

    `output` is a folder for the scores and, from the first run, the model. Each later run takes the next seed.
    """
    corpus, chosen = SplitCorpus.load(corpus_file), json.loads(selection.read_bytes())["models"][model]
    settings = chosen["settings"] | ({"seed": chosen["settings"]["seed"] + run - 1} if run > 1 else {})
    training = _vocabulary(corpus, corpus.development, chosen["unit"], unknown_words)
    trained, made = _fit(chosen["family"], replace(training, schedule=chosen["schedule"]), settings)
    output.mkdir(parents=True, exist_ok=True)
    facts = made | {"unit": chosen["unit"], "run": run}
    trials.save(output / "scores", [Trial(facts, settings, Scores.of(trained, corpus.evaluation))])
    if run == 1:
        trained.save(output / "model")


def pretrain(output: Path, target: Path, sources: Sequence[Path], family: str, unit: str, settings: Any) -> None:
    """Train on the first round of several corpora together, less any sentence that the target corpus also has."""
    taken = set(SplitCorpus.load(target).tokens.lines())
    corpora = [SplitCorpus.load(source) for source in sources]
    rounds = [corpus.round(1) for corpus in corpora]
    texts = ("".join(f"{line}\n" for parts in rounds for line in parts[i].lines() if line not in taken) for i in (0, 1))
    train, valid = (Tokens.split([Document("the sources", text)]) for text in texts)
    training = _vocabulary(corpora[0], train, unit, {})
    _fit(family, replace(training, valid=training.vocabulary.encode(valid)), settings)[0].save(output)
