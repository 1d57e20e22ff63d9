"""The toolkit's operations. Text is a path, or an iterable of sentences; a model is a model or its path."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from lrlm_core import families
from lrlm_core._support.storage import StrPath
from lrlm_core.errors import LrlmError
from lrlm_core.evaluation.mismatch import require_like_training
from lrlm_core.evaluation.scores import Scores
from lrlm_core.families import load
from lrlm_core.model import Model, Training
from lrlm_core.text import reading
from lrlm_core.text.preparation import Preparation
from lrlm_core.text.reading import Document, Source
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import Vocabulary, VocabularySettings, read_tokens, tokenise_lines

if TYPE_CHECKING:
    from lrlm_core.decoding.prediction import Suggestion
    from lrlm_core.decoding.rescoring import Rescored
    from lrlm_core.ngram.model import NgramModel

__all__ = ["evaluate", "load", "mix", "predict", "prepare", "prune", "rescore", "sample", "score", "train"]


def _model(model: Model | StrPath) -> Model:
    return model if isinstance(model, Model) else load(model)


def _checked(vocabulary: Vocabulary, tokens: Tokens, as_is: bool) -> Tokens:
    if not as_is:
        require_like_training(vocabulary, tokens)
    return tokens


def _sentences(vocabulary: Vocabulary, text: Source, encoding: str, as_is: bool) -> Tokens:
    return _checked(vocabulary, read_tokens(text, vocabulary.preparation, encoding), as_is)


def lines(vocabulary: Vocabulary, documents: Sequence[Document], as_is: bool) -> Tokens:
    return _checked(vocabulary, tokenise_lines(documents, vocabulary.preparation), as_is)


def _take(options: dict[str, Any], kind: Any) -> dict[str, Any]:
    return {entry.name: options.pop(entry.name) for entry in fields(kind) if entry.name in options}


def prepare(text: Source, *, encoding: str = "utf-8", **options: Any) -> list[str]:
    """Raw text as tokenised sentences. The options are `punctuation`, `case` and `split_sentences`."""
    return read_tokens(text, Preparation.from_mapping(options), encoding).lines()


def train(
    family: str,
    text: Source,
    *,
    valid: Source | None = None,
    prepare: bool = False,
    vocabulary: Source | None = None,
    encoding: str = "utf-8",
    as_is: bool = False,
    progress: bool = False,
    **options: Any,
) -> Model:
    """Train a model. The options are those of `lrlm train FAMILY`, with underscores."""
    kind = families.family(family)
    preparing = _take(options, Preparation)
    if preparing and not prepare:
        raise LrlmError(f"{next(iter(preparing))} says how to prepare the text, so it needs --prepare")
    preparation = Preparation(**preparing) if prepare else None
    units = VocabularySettings(**_take(options, VocabularySettings))
    settings = kind.settings.from_mapping(options)
    fixed = None if vocabulary is None else _word_list(vocabulary, preparation, encoding)
    fitted, ids = Vocabulary.fit(read_tokens(text, preparation, encoding), units, preparation, fixed)
    held_out = None if valid is None else fitted.encode(_sentences(fitted, valid, encoding, as_is))
    return kind.fit(Training(fitted, ids, held_out, show_progress=progress), settings)


def _word_list(source: Source, preparation: Preparation | None, encoding: str) -> list[str]:
    """The first field of each line, so that a pronouncing dictionary or Kaldi's words.txt serves as it is."""
    entries = (line.split() for document in reading.read(source, encoding) for line in reading.lines_of(document.text))
    words = [entry[0] for entry in entries if entry and entry[0] not in ("<s>", "</s>", "<eps>", "#0")]
    if not words:
        raise LrlmError("the vocabulary lists no words")
    return tokenise_lines(reading.read(words), preparation).words


def evaluate(model: Model | StrPath, text: Source, *, encoding: str = "utf-8", as_is: bool = False) -> Scores:
    """Score a test text as training text is read; the result has `perplexity`, `oov_tokens` and so on."""
    model = _model(model)
    model.require_probabilities("perplexity")
    return Scores.of(model, _sentences(model.vocabulary, text, encoding, as_is))


def score(model: Model | StrPath, text: Source, *, encoding: str = "utf-8", as_is: bool = False) -> Scores:
    """Score each line as one sentence, blank ones too; the result has `sentence_log_probs` and `log_probs`."""
    model = _model(model)
    return Scores.of(model, lines(model.vocabulary, reading.read(text, encoding), as_is))


def mix(
    models: Sequence[Model | StrPath],
    *,
    valid: Source | None = None,
    weights: Sequence[float] | None = None,
    encoding: str = "utf-8",
    as_is: bool = False,
) -> Model:
    """Interpolate models, with weights that are fitted on validation text or are given."""
    from lrlm_core.mixing.mixture import Mixture

    if (valid is None) == (weights is None):
        raise LrlmError("give either validation text to fit the weights on, or the weights")
    mixture = Mixture([_model(model) for model in models], weights)
    if valid is not None:
        mixture.fit_weights(_sentences(mixture.vocabulary, valid, encoding, as_is))
    return mixture


def prune(model: Model | StrPath, threshold: float = 1e-7) -> "NgramModel":
    """A smaller n-gram model, by entropy pruning."""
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
    """The likeliest words to follow the start of a sentence, among those that begin with `prefix`."""
    from lrlm_core.decoding.prediction import Predictor

    model = _model(model)
    if top < 1:
        raise LrlmError(f"top is {top}; it must be at least 1")
    if preparation := model.vocabulary.preparation:
        from lrlm_core.text import sentences, words

        prefix = words.fold(words.normalise(prefix).strip(), lower=preparation.case == "lower")
        context = sentences.split_sentences(context)[-1] if preparation.split_sentences else context
    predictor = Predictor(model)
    predictor.feed(model.vocabulary.encode(lines(model.vocabulary, reading.read([context]), as_is)).ids[:-1].tolist())
    return predictor.suggest(prefix, top)


def sample(
    model: Model | StrPath, count: int = 10, *, seed: int = 1, temperature: float = 1.0, max_tokens: int = 500
) -> Iterator[str]:
    """Random sentences. One that reaches `max_tokens` is cut there."""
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
    """Choose each utterance's hypothesis of least cost. The options are `lm_weight`, `old_lm_share`, `word_penalty`."""
    from lrlm_core.decoding import rescoring

    settings = rescoring.RescoreSettings.from_mapping(options)
    hypotheses = rescoring.read_table(nbest, encoding)
    if not hypotheses:
        raise LrlmError("the n-best list is empty")
    keys, texts = list(hypotheses), list(hypotheses.values())
    utterances = rescoring.by_utterance(keys)
    totals = costs = -score(model, texts, as_is=as_is).sentence_log_probs * math.log(10)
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
    chosen, first, oracle = rescoring.error_rates(lists, best, rescoring.read_table(references, encoding))
    return replace(result, word_error_rate=chosen, first_pass_error_rate=first, oracle_error_rate=oracle)
