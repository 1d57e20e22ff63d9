"""The networks that one core trains in its time: which, how large and for how long."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from lrlm_core import families
from lrlm_core.mixing.reading import sample_for
from lrlm_core.neural.settings import LSTM_WIDTH, MOST_EPOCHS, PATIENCE, TRANSFORMER_WIDTH, validated_for, width_for
from lrlm_core.study.stages.choose.sizes import Sizes

LANES = 2  # The cores that the minutes are for. Each trains networks of one family, one after another.
MIXED_PER_LANE = 2

_SCORING, _ADAPTING = 0.6, 3.0  # A token's cost, against training on it.
_ADAPTING_STEP = 1e-4  # More seconds for each token that is adapted to.
_RATES_TRIED = 3  # In choosing how fast to adapt.
_CACHE_WORDS = 8000  # What a mixture adapts to while it is fitted.
_LEAST_SECONDS = 8
_LITTLE_WORDS, _EPOCHS_ON_LITTLE = 30_000, 16  # A longer run on so little overfits.
_EPOCHS_BEFORE_WIDTH, _FEWEST_FURTHER_EPOCHS = 4, 8


class _Family(NamedTuple):
    width: int  # For a million tokens.
    narrowest: int
    epochs: int
    dropouts: tuple[float, ...] = ()  # To try besides its own.
    tries_seeds: bool = False  # Whether, once every variation has run, they run again from other seeds.


_FAMILIES = {
    "transformer": _Family(TRANSFORMER_WIDTH, 96, MOST_EPOCHS, (0.15, 0.25), tries_seeds=True),
    "lstm": _Family(LSTM_WIDTH, 160, MOST_EPOCHS, (0.3, 0.45), tries_seeds=True),
    "rnn": _Family(320, 96, 12),
}


class Network(NamedTuple):
    pieces: int
    hidden: int
    epochs: int
    dropout: float | None = None
    share: float = 1.0  # Of the training text.

    def options(self, sizes: Sizes, seed: int) -> dict[str, Any]:
        options: dict[str, Any] = {"hidden": self.hidden, "epochs": self.epochs, "seed": seed, "threads": 1}
        options |= {"dropout": self.dropout} if self.dropout else {}
        return options | ({"context": "document"} if sizes.has_documents else {})


@cache  # Filling a long lane asks about the same networks many times.
def _charge(sizes: Sizes, family: str, network: Network, is_mixed: bool) -> float:
    """In seconds. One that is mixed is then scored while the other cores wait, so that counts for each lane."""
    kind = families.declared(family)
    whole = sizes.tokens(network.pieces)
    tokens, per_word = network.share * whole, whole / sizes.words

    def cost(tokens: float, epochs: int) -> float:
        settings = kind.settings.from_mapping(network.options(sizes, seed=0) | {"epochs": epochs})
        return kind.cost(settings, tokens, network.pieces + 256).seconds

    token = (cost(1e6, 2) - cost(1e6, 1)) / 1e6
    scoring, adapting = _SCORING * token, _ADAPTING * token + _ADAPTING_STEP
    valid = sizes.mixing_words * per_word
    training = cost(tokens, network.epochs) + scoring * (min(valid, validated_for(tokens)) * network.epochs + valid)
    if not is_mixed:
        return training - cost(0, 1)  # The process has started by now.
    own_rate = adapting * min(valid, sample_for(tokens * network.epochs)) * _RATES_TRIED * sizes.has_documents
    mixing = scoring * (2 * valid + (sizes.valid_words + sizes.test_words) * per_word)
    return training + own_rate + LANES * (mixing + adapting * min(_CACHE_WORDS * per_word, 2 * valid))


@dataclass
class Lane:
    """Iterating gives each network that fits the time left, and charges for it what the cost model says."""

    sizes: Sizes
    family: str
    pieces: int
    left: float  # Seconds.

    def __iter__(self) -> Iterator[Network]:
        if self.left < _LEAST_SECONDS or not (first := self._first()):
            return
        self.left -= self._seconds(first)
        yield first
        count, before = 1, 0
        while count > before and (not before or self._usual.tries_seeds):
            before = count
            for variation in self._variations(first):
                lengths = range(variation.epochs, _FEWEST_FURTHER_EPOCHS - 1, -1)
                is_mixed = count < MIXED_PER_LANE
                if network := self._fitting((variation._replace(epochs=epochs) for epochs in lengths), is_mixed):
                    self.left -= self._seconds(network, is_mixed)
                    count += 1
                    yield network

    def refund(self, network: Network, epochs_kept: float) -> None:
        """Give back the epochs that a run left out by stopping early. Its seed decides that, so the lane repeats."""
        ran = network._replace(epochs=min(network.epochs, round(epochs_kept) + PATIENCE))
        self.left += self._seconds(network, is_mixed=False) - self._seconds(ran, is_mixed=False)

    def _seconds(self, network: Network, is_mixed: bool = True) -> float:
        return _charge(self.sizes, self.family, network, is_mixed)

    def _fitting(self, networks: Iterator[Network], is_mixed: bool = True) -> Network | None:
        return next((each for each in networks if self._seconds(each, is_mixed) <= self.left), None)

    @property
    def _usual(self) -> _Family:
        usual, is_little = _FAMILIES[self.family], self.sizes.words < _LITTLE_WORDS
        return usual._replace(epochs=min(usual.epochs, _EPOCHS_ON_LITTLE)) if is_little else usual

    def _first(self) -> Network | None:
        """The usual network or, as time gets short: fewer epochs, then a narrower one, then part of the text."""
        usual = self._usual
        widest = width_for(round(self.sizes.tokens(self.pieces)), usual.width)
        widths = range(widest, min(widest, usual.narrowest) - 1, -32)
        longest = Network(self.pieces, widest, usual.epochs * 4 // 3)
        most = usual.epochs if self._seconds(longest) <= self.left else longest.epochs  # Else no second one would fit.
        shapes = [(widest, epochs, 1.0) for epochs in range(most, _EPOCHS_BEFORE_WIDTH, -1)]
        shapes += ((width, epochs, 1.0) for epochs in range(_EPOCHS_BEFORE_WIDTH, 0, -1) for width in widths)
        shapes += ((widths[-1], 1, share / 100) for share in range(95, 4, -5))
        first = self._fitting(Network(self.pieces, width, epochs, None, share) for width, epochs, share in shapes)
        return first and (self._fitting(first._replace(epochs=more) for more in range(most, first.epochs, -1)) or first)

    def _variations(self, first: Network) -> Iterator[Network]:
        """Those that change least come first."""
        usual, letters = self._usual, self.sizes.letters
        choices: tuple[Sequence[Any], ...] = (1, 0.4, 2.5, 0.15), (None, *usual.dropouts), (1, 1.5, 2), (1, 2)
        all_ranks = product(*(range(len(own)) for own in choices))
        for ranks in sorted(all_ranks, key=lambda own: (sum(own), own[::-1]))[1:]:
            pieces, dropout, width, epochs = (own[rank] for own, rank in zip(choices, ranks, strict=True))
            shape = 32 * round(first.hidden * width / 32), usual.epochs * epochs
            yield Network(letters + round((first.pieces - letters) * pieces), *shape, dropout)
