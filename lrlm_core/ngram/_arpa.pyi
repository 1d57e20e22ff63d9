from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lrlm_core._support.arrays import Floats, Ids
from lrlm_core.ngram.trie import Level
from lrlm_core.text._lexicon import Lexicon

class Formatter:
    least_buffer: int
    def __init__(self, levels: Sequence[Level], lexicon: Lexicon) -> None: ...
    def lines(self, first: int, stop: int, buffer: NDArray[np.uint8]) -> tuple[int, int]: ...

def count_lines(text: memoryview) -> int: ...
def parse(
    text: memoryview, lexicon: Lexicon, grow: bool, grams: Ids, log_probs: Floats, backoffs: Floats
) -> tuple[int, str | None, int]: ...
def sort(contexts: Ids, words: Ids, context_count: int) -> tuple[Ids, Ids, Ids, int]: ...
