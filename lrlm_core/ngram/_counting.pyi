from lrlm_core._support.arrays import Ids

def place_unigrams(ids: Ids, cursors: Ids, occurrences: Ids) -> None: ...
def extend(
    ids: Ids,
    words: Ids,
    counts: Ids,
    occurrences: Ids,
    first_node: int,
    last_node: int,
    index: int,
    cursors: Ids,
    longer: Ids,
) -> None: ...
def group(context_words: Ids, context_counts: Ids, occurrences: Ids) -> tuple[Ids, Ids, Ids, Ids]: ...
def tally(values: Ids, size: int) -> Ids: ...
