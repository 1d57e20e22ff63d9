from collections.abc import Callable

from lrlm_core._support.arrays import Floats, Ids
from lrlm_core.ngram._automaton import Automaton

class Search:
    def __init__(
        self,
        letters: Automaton,
        tokens: Ids,
        word_score: Callable[[int, str, float], tuple[float, int]] | None,
        first_word_state: int,
    ) -> None: ...
    def run(
        self, frames: Floats, weights: tuple[float, float, float], width: int, label_margin: float, margin: float
    ) -> list[tuple[str, float, float]]: ...
