"""The operations that measure a model."""

from collections.abc import Mapping, Sequence
from typing import Any

from lrlm_core import families
from lrlm_core._support.files import StrPath
from lrlm_core.api.inputs import checked, lines, model_of, reader_of, sentences_of
from lrlm_core.errors import LrlmError
from lrlm_core.evaluation.scores import Scores
from lrlm_core.model import Model
from lrlm_core.text.reading import Source
from lrlm_core.text.tokens import Tokens
lazy from lrlm_core.evaluation import comparison, score_files
lazy from lrlm_core.evaluation.comparison import Comparison


def evaluate(
    model: Model | StrPath, text: Source, *, adapt: bool = False, as_is: bool = False, **options: Any
) -> Scores:
    """Measure a model on a test text, which is read as its training text was.

    Args:
        model: A model, or its path.
        text: The test text. Blank lines are skipped.
        adapt: Learn from each document as it is read, and forget it at the next.
        as_is: Accept text that seems not to be prepared like the model's training text.
        **options: How to read the text, as for `prepare`: `encoding`, `column` and `alphabet`.

    Returns:
        Scores, with `perplexity`, `oov_rate` and, for subword units, `bits_per_character`.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "ngiya ekhaya", "uya esikoleni"], order=2)
        >>> lrlm.evaluate(model, ["ngiya emsebenzini"]).oov_rate
        0.5
    """
    model = model_of(model)
    model.require_probabilities("perplexity")
    return Scores.of(model, sentences_of(model.vocabulary, text, reader_of(options), as_is), adapt=adapt)


def score(model: Model | StrPath, text: Source, *, adapt: bool = False, as_is: bool = False, **options: Any) -> Scores:
    """Score each line as one sentence, blank ones too.

    Args:
        model: A model, or its path.
        text: The lines to score.
        adapt: Learn from each document as it is read, and forget it at the next.
        as_is: Accept text that seems not to be prepared like the model's training text.
        **options: How to read the text, as for `prepare`: `encoding`, `column` and `alphabet`.

    Returns:
        Scores, with base-10 `sentence_log_probs`, `word_log_probs` and, for each token, `log_probs`.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "ngiya ekhaya", "uya esikoleni"], order=2)
        >>> fluent, muddled = lrlm.score(model, ["ngiya ekhaya", "ekhaya ngiya"]).sentence_log_probs
        >>> bool(fluent > muddled)
        True
    """
    model, reader = model_of(model), reader_of(options)
    return Scores.of(
        model, lines(model.vocabulary, reader.documents(text, line_by_line=True), reader, as_is), adapt=adapt
    )


def compare(
    models: Sequence[Model | StrPath] | Mapping[str, Model | StrPath],
    text: Source,
    *,
    resamples: int = 1000,
    seed: int = 1,
    adapt: bool = False,
    as_is: bool = False,
    **options: Any,
) -> Comparison:
    """Compare models on one text, with paired intervals, or say why they cannot be compared.

    Args:
        models: Models, their paths, or the paths of files with another tool's score for each sentence. A mapping
            also names them.
        text: The text that they all score.
        resamples: Of the bootstrap.
        seed: Of the bootstrap.
        adapt: Learn from each document as it is read, and forget it at the next.
        as_is: Accept text that seems not to be prepared like the model's training text.
        **options: How to read the text, as for `prepare`: `encoding`, `column` and `alphabet`.

    Returns:
        Each model's figure and each pair's difference: in perplexity for word models of one vocabulary, and otherwise
        in bits per character.

    Example:
        >>> text = ["ngiya ekhaya", "uya esikoleni"] * 10
        >>> models = {unit: lrlm.train("ngram", text, unit=unit, order=2) for unit in ("char", "word")}
        >>> result = lrlm.compare(models, text)
        >>> result.measure, result.differences[0].model, result.differences[0].high < 0
        ('bits_per_character', 'word', True)
    """
    if not (100 <= resamples <= 100_000 and seed >= 0):
        raise LrlmError("resamples must be from 100 to 100,000, and the seed must not be negative")
    named = dict(models) if isinstance(models, Mapping) else _named(models)
    if len(named) < 2:
        raise LrlmError("a comparison needs two models or more")
    reader = reader_of(options)
    documents = reader.documents(text)
    scores = {}
    for name, given in named.items():
        if isinstance(given, Model) or families.holds_model(given):
            model = model_of(given)
            model.require_probabilities("a comparison")
            tokens = checked(model.vocabulary, reader.sentences(documents, model.vocabulary.preparation), as_is)
            scores[name] = Scores.of(model, tokens, adapt=adapt).tied_to(tokens)
        else:
            filled = Tokens.split(documents).lengths > 0
            scores[name] = score_files.read(given, reader.sentences(documents, None), filled)
    return comparison.compare(scores, resamples, seed)


def _named(models: Sequence[Model | StrPath]) -> dict[str, Model | StrPath]:
    names = [model.family if isinstance(model, Model) else str(model) for model in models]
    return {
        f"{name} ({number})" if names.count(name) > 1 else name: model
        for number, (name, model) in enumerate(zip(names, models, strict=True), 1)
    }
