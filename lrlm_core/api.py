"""The toolkit's operations.

A text is a path (a file, a folder or a glob), or an iterable of sentences, each a string or a list of tokens. A model
is a model or its path. Bad input raises `LrlmError`. The examples assume `import lrlm_core as lrlm`.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from lrlm_core import families
from lrlm_core._support import files, limits, notes
from lrlm_core._support.files import StrPath
from lrlm_core.errors import LrlmError
from lrlm_core.evaluation.mismatch import require_like_training
from lrlm_core.evaluation.scores import Scores
from lrlm_core.families import load
from lrlm_core.mixing.reading import fit_adapting
from lrlm_core.model import Model
from lrlm_core.text import reading
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.reader import Reader
from lrlm_core.text.reading import Document, Source
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import (
    Vocabulary,
    VocabularySettings,
    read_word_list,
)

if TYPE_CHECKING:
    from lrlm_core.decoding.prediction import Suggestion
    from lrlm_core.decoding.rescoring import Rescored
    from lrlm_core.evaluation.comparison import Comparison
    from lrlm_core.mixing.combination import Combination
    from lrlm_core.ngram.model import NgramModel

__all__ = ["compare", "evaluate", "load", "mix", "predict", "prepare", "prune", "rescore", "sample", "score", "train"]

_LEAST_SHARE_OF_COST = 0.4  # A family's estimate of its memory is generous, since clusters are asked for it.


def _model(model: Model | StrPath) -> Model:
    return model if isinstance(model, Model) else load(model)


def _checked(vocabulary: Vocabulary, tokens: Tokens, as_is: bool) -> Tokens:
    if not as_is:
        require_like_training(vocabulary, tokens)
    return tokens


def _reader(options: dict[str, Any]) -> Reader:
    """From the options of a call that has no others."""
    reader = Reader.taken_from(options)
    Reader.from_mapping(options)
    return reader


def _sentences(vocabulary: Vocabulary, text: Source, reader: Reader, as_is: bool) -> Tokens:
    return _checked(vocabulary, reader.sentences(reader.documents(text), vocabulary.preparation), as_is)


def lines(vocabulary: Vocabulary, documents: Sequence[Document], reader: Reader, as_is: bool) -> Tokens:
    return _checked(vocabulary, reader.lines(documents, vocabulary.preparation), as_is)


def prepare(text: Source, **options: Any) -> list[str]:
    """Turn raw text into tokenised sentences.

    Args:
        text: The raw text.
        **options: Those of `lrlm prepare`: `punctuation` (`strip` or `keep`), `case` (`lower` or `keep`),
            `split_sentences` (true if lines are paragraphs); `language`, a code such as `tr`; `letters`, the marks that
            are letters; `encoding`; `column`, the heading or number of a table's text; and `alphabet`, a file of
            the letters that sentences must keep to.

    Returns:
        The sentences, with single spaces between their tokens.

    Example:
        >>> lrlm.prepare(["Ngiya ekhaya. Uya esikoleni!"], split_sentences=True)
        ['ngiya ekhaya', 'uya esikoleni']
    """
    reader = Reader.taken_from(options)
    return reader.corpus(reader.documents(text), reader.preparation(**options)).tokens.lines()


def train(
    family: str,
    text: Source,
    *,
    valid: Source | None = None,
    prepare: bool = False,
    vocabulary: Source | None = None,
    as_is: bool = False,
    progress: bool = False,
    **options: Any,
) -> Model:
    """Train a model.

    Args:
        family: `ngram`, `rnn`, `ffnn`, `lstm`, `transformer`, `pretrained`, or any other in `families.TRAINABLE`.
        text: The training text, with a sentence on each line unless `prepare` is set.
        valid: Held-out text, to stop by and to fit weights on.
        prepare: Prepare the text, and whatever the model is later given, as `prepare` does.
        vocabulary: A fixed word list. Other words become <unk>.
        as_is: Accept validation text that seems not to be prepared like the training text.
        progress: Show progress on standard error.
        **options: `unit` (`word`, `char`, `bpe`, `unigram`, or one of the last two with a size, as in `bpe:2000`,
            which for PyTorch's families is `bpe` by default); `unk_below` and `unk_first`, which map rare words
            to <unk>; the options of `prepare`; and the family's own, such as `order` and `smoothing` for n-grams,
            or `hidden` and `epochs` for networks. `lrlm train FAMILY --help` and docs/models.md describe those.

    Returns:
        The model, which `save` writes to a file.

    Example:
        >>> lrlm.train("ngram", ["ngiya ekhaya", "uya ekhaya"], order=2, smoothing="witten-bell").order
        2
    """
    kind = families.family(family)
    reader = Reader.taken_from(options)
    preparing = Preparation.take(options)
    if preparing and not prepare:
        raise LrlmError(f"{next(iter(preparing))} says how to prepare the text, so it needs --prepare")
    units = kind.units(VocabularySettings.take(options), vocabulary is not None)
    settings = kind.settings.from_mapping(options)
    if outputs := settings.outputs_among(options):
        files.keep_apart(
            outputs,
            reading.files_behind([text, valid, vocabulary, reader.alphabet, *settings.inputs_among(vars(settings))]),
        )
    tokens, preparation = _training_text(text, reader, reader.preparation(**preparing) if prepare else None, progress)
    fixed = None if vocabulary is None else read_word_list(vocabulary, preparation, reader.encoding)
    training = kind.tokenise(tokens, units, preparation, fixed, settings)
    del tokens
    cost = kind.cost(settings, len(training.ids), len(training.vocabulary))
    limits.require_memory(_LEAST_SHARE_OF_COST * cost.megabytes * 1e6, f"training on {len(training.ids):,} tokens")
    if valid is not None:
        training = training.validated_on(held_out := _sentences(training.vocabulary, valid, reader, as_is))
    model = kind.fit(replace(training, show_progress=progress), settings)
    if valid is not None and model.normalised and model.epochs_kept != 0:
        fit_adapting(model, held_out, len(training.ids) * (model.epochs_kept or 1))
    return model


def _training_text(
    text: Source, reader: Reader, preparation: Preparation | None, tell: bool
) -> tuple[Tokens, Preparation | None]:
    """Its sentences, and the preparation with the spelling that the text decided."""
    if not preparation:
        return reader.sentences(reader.documents(text), None), None
    prepared = reader.corpus(reader.documents(text), preparation)
    for line in prepared.findings.lines(brief=True) if tell else ():
        notes.tell(line)
    return prepared.tokens, prepared.preparation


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
    model = _model(model)
    model.require_probabilities("perplexity")
    return Scores.of(model, _sentences(model.vocabulary, text, _reader(options), as_is), adapt=adapt)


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
    model, reader = _model(model), _reader(options)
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
) -> "Comparison":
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
    from lrlm_core.evaluation import comparison, score_files

    if not (100 <= resamples <= 100_000 and seed >= 0):
        raise LrlmError("resamples must be from 100 to 100,000, and the seed must not be negative")
    named = dict(models) if isinstance(models, Mapping) else _named(models)
    if len(named) < 2:
        raise LrlmError("a comparison needs two models or more")
    reader = _reader(options)
    documents = reader.documents(text)
    scores = {}
    for name, given in named.items():
        if isinstance(given, Model) or families.holds_model(given):
            model = _model(given)
            model.require_probabilities("a comparison")
            tokens = _checked(model.vocabulary, reader.sentences(documents, model.vocabulary.preparation), as_is)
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


def mix(
    models: Sequence[Model | StrPath],
    *,
    valid: Source | None = None,
    weights: Sequence[float] | None = None,
    as_is: bool = False,
    **options: Any,
) -> "Combination":
    """Interpolate models: token by token if they have one unit, else word by word. Give `valid` or `weights`.

    Args:
        models: Two or more models, or their paths.
        valid: Text on which to fit the weights.
        weights: One for each model. They are scaled to sum to one.
        as_is: Accept text that seems not to be prepared like the model's training text.
        **options: How to read the text, as for `prepare`: `encoding`, `column` and `alphabet`.

    Returns:
        The mixture, which is a model like any other, and has `weights`.

    Example:
        >>> parts = [lrlm.train("ngram", ["ngiya ekhaya"], order=order) for order in (1, 2)]
        >>> lrlm.mix(parts, weights=[1, 3]).weights
        [0.25, 0.75]
    """
    from lrlm_core.mixing.combining import combine

    if (valid is None) == (weights is None):
        raise LrlmError("give either validation text to fit the weights on, or the weights")
    read_valid = None if valid is None else partial(_sentences, text=valid, reader=_reader(options), as_is=as_is)
    return combine([_model(model) for model in models], weights, read_valid)


def prune(model: Model | StrPath, threshold: float = 1e-7) -> "NgramModel":
    """Make an n-gram model smaller, by Stolcke's entropy pruning.

    Args:
        model: An n-gram model or a mixture of them, or its path.
        threshold: The relative rise in perplexity that an n-gram must prevent to be kept.

    Returns:
        The smaller model.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "ngiya ekhaya", "uya esikoleni"], order=2)
        >>> len(lrlm.prune(model, 0.5).levels[-1]) < len(model.levels[-1])
        True
    """
    from lrlm_core.mixing.mixture import Mixture
    from lrlm_core.ngram.model import NgramModel

    model = _model(model)
    model = model.as_ngram() if isinstance(model, Mixture) else model
    if not isinstance(model, NgramModel):
        raise LrlmError(f"only n-gram models can be pruned, and this is {model.family}")
    return model.pruned(threshold)


def predict(
    model: Model | StrPath, context: str = "", *, prefix: str = "", top: int = 3, as_is: bool = False
) -> list["Suggestion"]:
    """Suggest the next word.

    Args:
        model: A model, or its path.
        context: The sentence so far. A model that looks back over the document also uses any sentences before it,
            each on a line of its own unless the model splits sentences.
        prefix: The letters of the next word that are already typed.
        top: The most suggestions to give.
        as_is: Accept text that seems not to be prepared like the model's training text.

    Returns:
        The likeliest words first, each with the `probability` that it comes next.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "ngiya ekhaya", "uya esikoleni"], order=2)
        >>> lrlm.predict(model, "ngiya", prefix="e")[0].word
        'ekhaya'
    """
    from lrlm_core.decoding.word_prediction import predictor_of

    model = _model(model)
    if top < 1:
        raise LrlmError(f"top is {top}; it must be at least 1")
    prefix, documents = reading.require_unicode(prefix, "the prefix"), reading.read(context.split("\n"))
    if preparation := model.vocabulary.preparation:
        from lrlm_core.text import raw, rules

        prefix = rules.rules_for(preparation).start_of_word(prefix)
        documents = [raw.typed_sentences(documents[0], preparation)]
    predictor = predictor_of(model)
    *earlier, last = lines(model.vocabulary, documents, Reader(), as_is).lines()
    for sentence in earlier if model.looks_back == "document" else ():
        for word in [*sentence.split(), None]:
            predictor.follow(word)
        if not sentence:  # A blank line starts a document.
            predictor.restart()
    for word in last.split():
        predictor.follow(word)
    return predictor.suggest(prefix, top)


def sample(
    model: Model | StrPath, count: int = 10, *, seed: int = 1, temperature: float = 1.0, max_tokens: int = 500
) -> Iterator[str]:
    """Draw random sentences.

    Args:
        model: A model, or its path.
        count: How many. Asking for more adds to the same first ones.
        seed: The same seed gives the same sentences.
        temperature: Below 1 favours likely tokens, and above 1 unlikely ones.
        max_tokens: A sentence that reaches this length is cut there.

    Returns:
        The sentences, as they are drawn.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "ngiya ekhaya", "uya esikoleni"], order=2)
        >>> len(list(lrlm.sample(model, 3)))
        3
    """
    from lrlm_core.decoding import sampling

    if not (count >= 0 and seed >= 0 and 0 < temperature < math.inf and max_tokens > 0):
        raise LrlmError("the count and the seed must not be negative; the temperature and max_tokens must be positive")
    return sampling.sample(_model(model), count, seed, temperature, max_tokens)


def rescore(
    model: Model | StrPath,
    nbest: Source,
    *,
    ac_cost: Source | None = None,
    lm_cost: Source | None = None,
    references: Source | None = None,
    encoding: str = "utf-8",
    as_is: bool = False,
    **options: Any,
) -> "Rescored":
    """Choose each utterance's hypothesis of least cost. Costs are negative natural logarithms.

    Args:
        model: A model, or its path.
        nbest: Lines of `UTTERANCE-RANK words`.
        ac_cost: Lines of `UTTERANCE-RANK cost`, from the acoustic model.
        lm_cost: Likewise, from the decoder's language model.
        references: Lines of `UTTERANCE words`, for the word error rate.
        encoding: Of the text files.
        as_is: Accept text that seems not to be prepared like the model's training text.
        **options: `lm_weight`, against the acoustic costs; `old_lm_share`, the part of it left to `lm_cost`; and
            `word_penalty`.

    Returns:
        The `best` words of each utterance, the model's `costs` and, given references, the `word_error_rate`.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "ngiya ekhaya", "uya esikoleni"], order=2)
        >>> lrlm.rescore(model, ["utt-1 ekhaya ngiya", "utt-2 ngiya ekhaya"]).best
        {'utt': 'ngiya ekhaya'}
    """
    from lrlm_core.decoding import rescoring
    from lrlm_core.evaluation.error_rates import error_rates

    settings = rescoring.RescoreSettings.from_mapping(options)
    hypotheses = rescoring.read_table(nbest, encoding)
    if not hypotheses:
        raise LrlmError("the n-best list is empty")
    keys, texts = list(hypotheses), list(hypotheses.values())
    utterances = rescoring.by_utterance(keys)
    model = _model(model)
    apart = lines(model.vocabulary, reading.read(texts), Reader(), as_is)
    apart.documents = np.arange(len(apart))  # No hypothesis may see another.
    totals = costs = -Scores.of(model, apart).sentence_log_probs * math.log(10)
    if lm_cost is not None:
        old = rescoring.costs_for(keys, rescoring.read_table(lm_cost, encoding), "language-model costs")
        totals = (1 - settings.old_lm_share) * costs + settings.old_lm_share * old
    totals = totals + [settings.word_penalty * len(text.split()) for text in texts]
    if ac_cost is not None:
        acoustic = rescoring.costs_for(keys, rescoring.read_table(ac_cost, encoding), "acoustic costs")
        totals = settings.lm_weight * totals + acoustic
    best = {utterance: texts[min(listed, key=totals.__getitem__)] for utterance, listed in utterances.items()}
    result = rescoring.Rescored(best, dict(zip(keys, costs.tolist(), strict=True)))
    if references is None:
        return result
    lists = {utterance: [texts[position] for position in listed] for utterance, listed in utterances.items()}
    chosen, first, oracle = error_rates(lists, best, rescoring.read_table(references, encoding))
    return replace(result, word_error_rate=chosen, first_pass_error_rate=first, oracle_error_rate=oracle)
