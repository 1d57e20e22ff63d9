"""The likeliest next words, given the text so far and any letters typed."""

from itertools import islice
from typing import NamedTuple

from lrlm_core.decoding.proposals import Proposer
from lrlm_core.mixing.word_mixture import WordMixture
from lrlm_core.model import Model
from lrlm_core.ngram.model import NgramModel
from lrlm_core.text import reading
from lrlm_core.text.tokens import EOS, MARKERS
lazy from lrlm_core.text import raw, rules

END = MARKERS[EOS]
_SHORTLIST = 3  # The words that the guides of a mixture propose, for each one that is shown.
_RECENT_WORDS = 300


class Suggestion(NamedTuple):
    word: str
    probability: float  # That this word comes next, whatever was typed.


def _guides(model: Model, any_word: bool) -> list[Model]:
    """The models that propose words. A mixture's n-grams do so in a small part of the time that a network takes."""
    if model.vocabulary.spells and not any_word:
        ngrams = [part for part, _ in model.parts() if isinstance(part, NgramModel)]
        if ngrams and all(part.vocabulary.known for part in ngrams):
            return list(ngrams)
        if len(parts := [part for part, _ in model.parts() if part.vocabulary.known]) > 1:
            return parts
    return model.models if isinstance(model, WordMixture) else [model]


class Predictor:
    """Follows a text as it is typed. Unless `any_word` is set, it offers only words that it has seen."""

    def __init__(self, model: Model, any_word: bool = False) -> None:
        self._model, self._any_word, self._guides = model, any_word, _guides(model, any_word)
        self.restart()

    def restart(self) -> None:
        """Begin a document."""
        self._state, self._proposers = self._model.begin(), [Proposer(guide, guide.begin()) for guide in self._guides]
        self._scores: dict[str, float] = {}
        self._recent: dict[str, None] = {}  # The document's words, if the model can copy them; the latest last.

    def follow(self, word: str) -> None:
        """Move past a whole word, or END."""
        self._state, self._scores = self._model.advance(self._state, word)[1], {}
        self._proposers = [
            Proposer(each.model, self._state if each.model is self._model else each.model.advance(each.state, word)[1])
            for each in self._proposers
        ]
        if self._model.looks_back == "document" and self._model.vocabulary.spells and word != END:
            self._recent.pop(word, None)
            self._recent[word] = None

    def suggest(self, prefix: str, count: int) -> list[Suggestion]:
        wanted = count if self._guides == [self._model] else max(count, _SHORTLIST * count // len(self._guides))
        words = {word: None for each in self._proposers for word in each.likeliest(prefix, wanted, self._any_word)}
        recent = (word for word in islice(reversed(self._recent), _RECENT_WORDS) if word.startswith(prefix))
        words |= dict.fromkeys(islice(recent, count if prefix else 0))
        if new := [word for word in words if word not in self._scores]:
            self._scores.update(zip(new, self._model.whole_words(self._state, new).tolist(), strict=True))
        ranked = sorted(words, key=lambda word: (-self._scores[word], word))
        return [Suggestion(word, 10.0 ** self._scores[word]) for word in ranked[:count]]


def typed(model: Model, context: str, prefix: str) -> tuple[list[reading.Document], str]:
    """The context's sentences and the start of a word, prepared as far as unfinished text can be."""
    prefix, documents = reading.require_unicode(prefix, "the prefix"), reading.read(context.split("\n"))
    if not (preparation := model.vocabulary.preparation):
        return documents, prefix
    return [raw.typed_sentences(documents[0], preparation)], rules.rules_for(preparation).start_of_word(prefix)


def after(model: Model, sentences: list[str], any_word: bool) -> Predictor:
    """One that has followed these sentences, of which the last is unfinished. A blank one starts a document."""
    predictor = Predictor(model, any_word)
    for sentence in sentences[:-1] if model.looks_back == "document" else ():
        for word in [*sentence.split(), END]:
            predictor.follow(word)
        if not sentence:
            predictor.restart()
    for word in sentences[-1].split():
        predictor.follow(word)
    return predictor
