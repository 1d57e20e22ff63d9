"""The operations for speech recognisers and other programs."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lrlm_core._support.arrays import Floats
from lrlm_core._support.files import StrPath
from lrlm_core.api.inputs import lines, model_of
from lrlm_core.evaluation.scores import Scores
from lrlm_core.model import Model
from lrlm_core.text import reading
from lrlm_core.text.reader import Reader
lazy from lrlm_core.decoding import exports, recognition, rescoring
lazy from lrlm_core.decoding.emissions import Emissions
lazy from lrlm_core.decoding.labels import Labels
lazy from lrlm_core.decoding.recognition import Decoded
lazy from lrlm_core.decoding.rescoring import Rescored, Table, read_table


def decode(
    model: Model | StrPath,
    emissions: StrPath | Mapping[str, Any],
    labels: StrPath | Sequence[str] | Mapping[str, int],
    *,
    references: Table | None = None,
    tune: StrPath | Mapping[str, Any] | None = None,
    language: str | None = None,
    encoding: str = "utf-8",
    **options: Any,
) -> Decoded:
    """Turn a CTC recogniser's output into words, by beam search.

    Args:
        model: A model of any family and unit, or its path.
        emissions: For each utterance, log-probabilities or logits as (frames, labels): a mapping, or an .npz file.
        labels: The recogniser's vocab.json, or its labels in order.
        references: Lines of `UTTERANCE words`, or a mapping, for the error rates and for tuning.
        tune: The emissions of other utterances, on which to fit the weights.
        language: Chooses among the languages of MMS's vocab.json.
        encoding: Of the references.
        **options: `beam`, and the weights: `lm_weight`, `rescoring_share`, `word_bonus`, `letter_bonus` and
            `unknown_bonus`. docs/speech.md describes them.

    Returns:
        The `best` words of each utterance, the `weights` and, given references, error rates of `words` and
        `characters`.

    Example:
        >>> model = lrlm.train("ngram", ["ab", "ab", "ab ab"], unit="char", order=3)
        >>> logits = [[0, 0, 9, 0], [0, 0, 8, 7], [9, 0, 0, 0]]
        >>> lrlm.decode(model, {"utt": logits}, ["<pad>", "|", "a", "b"]).best
        {'utt': 'ab'}
    """
    settings, listed = recognition.DecodeSettings.from_mapping(options), Labels(labels, language)
    heard, others = Emissions(emissions, listed), None if tune is None else Emissions(tune, listed)
    truth = None if references is None else read_table(references, encoding)
    return recognition.decode(model_of(model), heard, listed, truth, others, settings)


def rescore(
    model: Model | StrPath,
    nbest: Table,
    *,
    ac_cost: Table | None = None,
    lm_cost: Table | None = None,
    graph_cost: Table | None = None,
    old_lm: Model | StrPath | None = None,
    references: Table | None = None,
    tune: Table | None = None,
    encoding: str = "utf-8",
    as_is: bool = False,
    **options: Any,
) -> Rescored:
    """Choose each utterance's hypothesis of least cost. Costs are negative natural logarithms.

    Args:
        model: A model, or its path.
        nbest: Lines of `UTTERANCE-RANK words`. Any table may be a mapping instead.
        ac_cost: Lines of `UTTERANCE-RANK cost`, from the acoustic model.
        lm_cost: Likewise, from the decoder's graph, which includes its language model.
        graph_cost: The part of `lm_cost` that is not that model's, and keeps its full weight.
        old_lm: That model itself, from which `graph_cost` follows.
        references: Lines of `UTTERANCE words`, for the word error rate and for tuning.
        tune: The n-best lists of other utterances, on which to fit the weights. The other tables must have them too.
        encoding: Of the text files.
        as_is: Accept text that seems not to be prepared like the model's training text.
        **options: `lm_weight`, against the acoustic costs; `old_lm_share`, the part of it left to the decoder's
            model; and `word_penalty`.

    Returns:
        The `best` words of each utterance, the model's `costs`, the `weights` and, given references, the
        `word_error_rate`, whose intervals are in `words`.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "ngiya ekhaya", "uya esikoleni"], order=2)
        >>> lrlm.rescore(model, ["utt-1 ekhaya ngiya", "utt-2 ngiya ekhaya"]).best
        {'utt': 'ngiya ekhaya'}
    """

    def table(source: Table | None) -> dict[str, str] | None:
        return None if source is None else rescoring.read_table(source, encoding)

    def costs_by(scorer: Model, texts: list[str]) -> Floats:
        apart = lines(scorer.vocabulary, reading.read(texts), Reader(), as_is)
        apart.documents = np.arange(len(apart))  # No hypothesis may see another.
        return -Scores.of(scorer, apart).sentence_log_probs * math.log(10)

    settings = rescoring.RescoreSettings.from_mapping(options)
    new, old = partial(costs_by, model_of(model)), None if old_lm is None else partial(costs_by, model_of(old_lm))
    costs = rescoring.Costs(new, table(ac_cost), table(lm_cost), table(graph_cost), old)
    return rescoring.rescore(table(nbest) or {}, costs, table(references), table(tune), settings)


def export(
    model: Model | StrPath,
    for_: str,
    folder: StrPath,
    *,
    labels: StrPath | Sequence[str] | Mapping[str, int] | None = None,
    **options: Any,
) -> list[Path]:
    """Write a model as another program takes it.

    Args:
        model: A model, or its path. A speech decoder gets its word n-gram.
        for_: `pyctcdecode`, which also serves Transformers' Wav2Vec2ProcessorWithLM; `flashlight`; or `keyman`.
        folder: Where to write. Other files there are left alone.
        labels: The recogniser's vocab.json. By default it is the one in `folder`, or else the model's own letters.
        **options: pyctcdecode's `lm_weight`, `word_bonus` and `unknown_bonus`; and `language`, as for `decode`.

    Returns:
        The files that were written.

    Example:
        >>> model = lrlm.train("ngram", ["ngiya ekhaya", "uya ekhaya"], order=2)
        >>> lrlm.export(model, "keyman", "keyboard")[0].read_text().split()
        ['ekhaya', '2', 'ngiya', '1', 'uya', '1']
    """
    settings = exports.ExportSettings.from_mapping(options)
    listed = None if labels is None else Labels(labels, settings.language)
    contents = exports.contents_for(for_, model_of(model), listed, settings, Path(folder))
    return exports.write(contents, Path(folder), list(reading.files_behind([model, labels])))
