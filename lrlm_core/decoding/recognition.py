"""Decoding a CTC recogniser's output: a beam search with an n-gram, whose hypotheses the whole model then ranks."""

import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from lrlm_core._support.arrays import Floats, Ids
from lrlm_core._support.settings import Settings, option
from lrlm_core.decoding import tuning
from lrlm_core.decoding._search import Search
from lrlm_core.decoding.emissions import Emissions
from lrlm_core.decoding.known import ngrams_in, typical_words
from lrlm_core.decoding.labels import Labels
from lrlm_core.decoding.stand_in import character_ngram, stand_in_for
from lrlm_core.decoding.tuning import Hypotheses
from lrlm_core.evaluation.error_rates import ErrorRate, error_rates, errors_and_lengths
from lrlm_core.evaluation.scores import Scores
from lrlm_core.model import Model
from lrlm_core.ngram.model import NgramModel
from lrlm_core.text import reading
from lrlm_core.text.tokens import EOS, MARKERS, UNK, Tokens
from lrlm_core.text.vocabulary import tokenise_lines

_LN10 = math.log(10)
_SPELLER_ORDER = 6
_TUNING_ROUNDS = 3
_NOISE = 1.02  # The last weights are fitted on the most evidence, so they stand unless they are worse than this.


@dataclass(frozen=True)
class DecodeSettings(Settings):
    beam: int = option(100, int, "the prefixes that the search keeps, and that the whole model ranks", low=1, high=1e4)
    lm_weight: float = option(0.8, float, "of the language model against the acoustic one", low=0, high=200)
    rescoring_share: float = option(
        0.8, float, "the part of it for the whole model; the rest is the search's", low=0, high=1
    )
    word_bonus: float = option(0.0, float, "for each word, in nats", low=-100, high=100)
    letter_bonus: float = option(1.2, float, "for each letter", low=-100, high=100)
    unknown_bonus: float = option(-1.5, float, "for each word that the model was not trained on", low=-100, high=100)

    @property
    def weights(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in self.names()[1:]}

    @property
    def by_feature(self) -> list[float]:
        """For the search's score and the whole model's, and for the words, the letters and the unknown words."""
        weight, share, *bonuses = self.weights.values()
        return [weight * (1 - share), weight * share, *bonuses]


@dataclass(frozen=True)
class Decoded:
    """What `decode` gives.

    Attributes:
        best: The words of each utterance.
        weights: Those that were used, by the names of their options.
        words, characters: The error rates, if there are references. `first_pass` is with no language model.
    """

    best: dict[str, str]
    weights: dict[str, float]
    words: ErrorRate | None = None
    characters: ErrorRate | None = None

    @property
    def word_error_rate(self) -> float | None:
        return self.words and self.words.value


def _tokens_of(labels: list[str], letters: NgramModel) -> Ids:
    """A row for the blank, the space and each label."""
    space, *_ = letters.vocabulary.ids_of("a")
    rows = [[], [space], *(letters.vocabulary.ids_of(label)[1:] for label in labels)]
    return np.array([[*row, *[-1] * (max(map(len, rows)) - len(row))] for row in rows], np.int32)


class Recogniser:
    """An n-gram of characters leads the search by itself. Any other is asked for each word as it ends, and until then
    a speller serves: an n-gram of the letters of the known words. That also spells a word model's <unk>.
    """

    def __init__(self, model: Model, labels: Labels) -> None:
        self._model, self._labels = model, labels
        self._known = labels.spellings(typical_words(model).counted)
        self._text_of_labels = dict(enumerate(["", " ", *labels.letters]))
        letters = "".join(self._known.values())
        self._cased = str.lower if letters == letters.lower() else str.upper if letters == letters.upper() else str
        ngrams = [part for part, _ in ngrams_in(model)] or [stand_in_for(model)]
        by_character = [part for part in ngrams if part.vocabulary.unit == "char"]
        one_to_one = all(
            self._respelt(spelling) == word and len(spelling) == len(word) for spelling, word in self._known.items()
        )
        self._speller: NgramModel | None = None
        self._leader = (by_character + ngrams)[0]
        if not (by_character and one_to_one and model.vocabulary.spells):
            self._speller = character_ngram(self._known, _SPELLER_ORDER)
            tokens, start = _tokens_of(labels.letters, self._speller), self._leader.begin()
            self._search = Search(self._speller.automaton, tokens, self._word_score, start)
        else:
            tokens = _tokens_of(list(map(self._respelt, labels.letters)), by_character[0])
            self._search = Search(by_character[0].automaton, tokens, None, 0)

    def _respelt(self, spelling: str) -> str:
        word = unicodedata.normalize("NFC", self._cased(spelling))
        preparation = self._model.vocabulary.preparation
        return word.replace("'", preparation.spelling.apostrophe) if preparation and preparation.spelling else word

    def _word(self, spelling: str) -> str:
        return self._known.get(spelling) or self._respelt(spelling)

    def _unknown_share(self, model: Model) -> float:
        """Unless it was trained with <unk>, a model gives that only as much as any one rare word."""
        vocabulary = model.vocabulary
        return 0.0 if vocabulary.scores_unknown or vocabulary.unk_is_word else math.log(len(vocabulary))

    def _word_score(self, state: int, labels: str, spelling: float) -> tuple[float, int]:
        word = self._word(labels.translate(self._text_of_labels)) if labels else MARKERS[EOS]
        log_prob, after = self._leader.advance(state, word)
        vocabulary = self._leader.vocabulary
        is_unknown = labels and not vocabulary.subwords and vocabulary.lacks(word)
        return log_prob * _LN10 + (spelling + self._unknown_share(self._leader) if is_unknown else 0), after

    def _whole_scores(self, texts: list[str]) -> Floats:
        """The whole model's, in nats. No hypothesis sees another."""
        lines = (" ".join(map(self._word, text.split())) for text in texts)
        tokens = tokenise_lines(reading.read(lines), None)
        tokens.documents = np.arange(len(tokens))
        scores = Scores.of(self._model, tokens)
        log_probs = np.maximum(scores.log_probs.astype(float), -99)
        if not self._model.vocabulary.spells and self._speller:
            unknown = self._model.vocabulary.encode(tokens).ids == UNK
            spelt = Tokens.split(reading.read(map(self._labels.spelling_of, tokens.words[len(MARKERS) :])))
            spellings = np.append(
                np.zeros(len(MARKERS)), Scores.of(self._speller, spelt).sentence_log_probs if len(spelt) else []
            )
            log_probs[unknown] += spellings[tokens.ids[unknown]] + self._unknown_share(self._model) / _LN10
        return scores.by_sentence(log_probs) * _LN10

    def _searched(self, frames: Floats, settings: DecodeSettings) -> Hypotheses:
        """Their features are the acoustic score, and then as in `DecodeSettings.by_feature`."""
        found: dict[str, list[float]] = {}
        weights = settings.lm_weight, settings.word_bonus, settings.letter_bonus
        margin = math.log(settings.beam)  # A wider beam is also a deeper one.
        for labels, acoustic, score in self._search.run(frames, weights, settings.beam, 4 + margin, 5 + 2 * margin):
            if (text := labels.translate(self._text_of_labels)) in found:  # As with and without a last space.
                found[text][0] = np.logaddexp(found[text][0], acoustic)
            else:
                words = text.split()
                unknown = len(words) - sum(map(self._known.__contains__, words))
                found[text] = [acoustic, score, score, len(words), len(labels) - labels.count("\1"), unknown]
        return Hypotheses(list(found), np.array(list(found.values())))

    def greedy(self, frames: Floats) -> str:
        labels = (self._text_of_labels[label] for label, _ in groupby(frames.argmax(axis=1).tolist()))
        return " ".join("".join(labels).split())

    def hypotheses(
        self, emissions: Emissions, settings: DecodeSettings, rescore: bool = True
    ) -> tuple[list[Hypotheses], list[str]]:
        """Those of each utterance, and what it says with no language model."""
        lists, greedy = zip(
            *((self._searched(frames, settings), self.greedy(frames)) for frames in emissions), strict=True
        )
        if rescore and self._model is not self._leader:
            scores = self._whole_scores([text for own in lists for text in own.texts])
            for own, part in zip(lists, np.split(scores, np.cumsum([len(own.texts) for own in lists])), strict=False):
                own.features[:, 2] = part
        return list(lists), list(greedy)

    def comparable(self, texts: list[str]) -> list[str]:
        """References and hypotheses, prepared as the model's text was, and in the labels' case."""
        if preparation := self._model.vocabulary.preparation:
            texts = tokenise_lines(reading.read(texts), preparation).lines()
        cased = str.lower if all(map(str.islower, filter(str.isalpha, self._labels.letters))) else str
        spelt = (" ".join(map(self._labels.spelling_of, cased(text).split())) for text in texts)
        return [unicodedata.normalize("NFC", text) for text in spelt]

    def tuned(self, emissions: Emissions, references: Mapping[str, str], settings: DecodeSettings) -> DecodeSettings:
        """Better weights find other hypotheses, so it searches again. The whole model is asked only the last two times.

        Weights that suit one search's hypotheses can lead the next astray, so it keeps those that did best in a search.
        """
        truth = self.comparable(tuning.references_of(emissions.utterances, references))
        errors: dict[DecodeSettings, int] = {}
        for rounds_left in reversed(range(_TUNING_ROUNDS + 1)):
            lists, greedy = self.hypotheses(emissions, settings, rescore=rounds_left <= 1)
            lists = [own._replace(texts=[unicodedata.normalize("NFC", text) for text in own.texts]) for own in lists]
            chosen = [own.best(settings.by_feature) for own in lists]
            without, errors[settings] = errors_and_lengths([self.comparable(greedy), chosen], truth)[0].sum(axis=1)
            if rounds_left:
                search, whole, *bonuses = tuning.fit(lists, truth, settings.by_feature, least=[0, 0, -100, -100, -100])
                rescored = rounds_left == 1 and self._model is not self._leader and search + whole
                share = round(whole / (search + whole), 3) if rescored else settings.rescoring_share
                settings = DecodeSettings(settings.beam, round(search + whole, 3), share, *bonuses)
        errors[DecodeSettings(settings.beam, 0, 0, 0, 0, 0)] = without
        return settings if errors[settings] <= _NOISE * min(errors.values()) else min(errors, key=errors.__getitem__)

    def decode(self, emissions: Emissions, references: Mapping[str, str] | None, settings: DecodeSettings) -> Decoded:
        truth = tuning.references_of(emissions.utterances, references) if references is not None else None
        lists, greedy = self.hypotheses(emissions, settings)
        best = [unicodedata.normalize("NFC", own.best(settings.by_feature)) for own in lists]
        rates: list[ErrorRate | None] = [None, None]
        if truth:
            chosen, first, right = map(self.comparable, (best, greedy, truth))
            rates = [error_rates(chosen, first, right, by_character) for by_character in (False, True)]
        return Decoded(dict(zip(emissions.utterances, best, strict=True)), settings.weights, *rates)


def decode(
    model: Model,
    emissions: Emissions,
    labels: Labels,
    references: Mapping[str, str] | None,
    tune: Emissions | None,
    settings: DecodeSettings,
) -> Decoded:
    if tune is not None:
        tuning.require_apart(emissions.utterances, tune.utterances, references or {})
    recogniser = Recogniser(model, labels)
    if tune is not None and references:
        settings = recogniser.tuned(tune, references, settings)
        references = references if references.keys() & set(emissions.utterances) else None
    return recogniser.decode(emissions, references, settings)
