"""The operations that make a text or a model."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from lrlm_core import families
from lrlm_core._support import files, limits, notes
from lrlm_core._support.files import StrPath
from lrlm_core.api.inputs import model_of, reader_of, sentences_of
from lrlm_core.errors import LrlmError
from lrlm_core.mixing.reading import fit_adapting
from lrlm_core.model import Model
from lrlm_core.text import reading
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.reader import Reader
from lrlm_core.text.reading import Source
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import VocabularySettings, read_word_list
lazy from lrlm_core.mixing.combination import Combination
lazy from lrlm_core.mixing.combining import combine
lazy from lrlm_core.mixing.mixture import Mixture
lazy from lrlm_core.ngram import pruning
lazy from lrlm_core.ngram.model import NgramModel

_LEAST_SHARE_OF_COST = 0.4  # A family's estimate of its memory is generous, since clusters are asked for it.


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
        training = training.validated_on(held_out := sentences_of(training.vocabulary, valid, reader, as_is))
    model = kind.fit(replace(training, show_progress=progress), settings)
    if valid is not None and model.normalised and model.epochs_kept != 0:
        with kind.on_threads(settings):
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


def mix(
    models: Sequence[Model | StrPath],
    *,
    valid: Source | None = None,
    weights: Sequence[float] | None = None,
    as_is: bool = False,
    **options: Any,
) -> Combination:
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
    if (valid is None) == (weights is None):
        raise LrlmError("give either validation text to fit the weights on, or the weights")
    read_valid = None if valid is None else partial(sentences_of, text=valid, reader=reader_of(options), as_is=as_is)
    return combine([model_of(model) for model in models], weights, read_valid)


def prune(
    model: Model | StrPath, threshold: float | None = None, *, megabytes: float | None = None, suffix: str = ".lm"
) -> NgramModel:
    """Make an n-gram model smaller, by Stolcke's entropy pruning.

    Args:
        model: An n-gram model or a mixture of them, or its path.
        threshold: The relative rise in perplexity that an n-gram must prevent to be kept; by default 1e-7.
        megabytes: In place of a threshold, the most that the saved file may take, in millions of bytes.
        suffix: Of that file's name, since `.arpa` and `.arpa.gz` give other sizes.

    Returns:
        The smaller model.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "ngiya ekhaya", "uya esikoleni"], order=2)
        >>> len(lrlm.prune(model, 0.5).levels[-1]) < len(model.levels[-1])
        True
    """
    model = model_of(model)
    model = model.as_ngram() if isinstance(model, Mixture) else model
    if not isinstance(model, NgramModel):
        raise LrlmError(f"only n-gram models can be pruned, and this is {model.family}")
    model.require_probabilities("entropy pruning")
    if megabytes is None:
        return pruning.by_threshold(model, 1e-7 if threshold is None else threshold)
    if threshold is not None:
        raise LrlmError("give either a threshold or megabytes")
    return pruning.to_size(model, megabytes, suffix)
