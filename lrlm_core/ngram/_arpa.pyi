

from lrlm_core._support.arrays import Floats, Ids
from lrlm_core.text._lexicon import Lexicon

def count_lines(text: memoryview) -> int: ...
def parse(
    text: memoryview, lexicon: Lexicon, grow: bool, grams: Ids, log_probs: Floats, backoffs: Floats
) -> tuple[int, str | None, int]: ...
def sort(contexts: Ids, words: Ids, context_count: int) -> tuple[Ids, Ids, Ids, int]: ...
