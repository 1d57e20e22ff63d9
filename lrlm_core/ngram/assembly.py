"""Building a trie from n-grams that come in any order."""

from typing import NamedTuple

import numpy as np

from lrlm_core._support import parallel
from lrlm_core._support.arrays import Floats, Ids
from lrlm_core.ngram import _arpa, _search, trie
from lrlm_core.ngram.trie import Level, Trie


class Table(NamedTuple):
    grams: Ids  # A row of word ids for each n-gram.
    log_probs: Floats
    backoffs: Floats

    def with_rows(self, grams: Ids, log_probs: Floats) -> Table:
        """With more n-grams, which cost nothing to back off from."""
        backoffs = np.pad(self.backoffs, (0, len(grams)))
        return Table(np.concatenate((self.grams, grams)), np.concatenate((self.log_probs, log_probs)), backoffs)


class RepeatedNgram(ValueError):
    def __init__(self, order: int, row: int) -> None:
        super().__init__(order, row)
        self.order, self.row = order, row


def assemble(tables: list[Table]) -> Trie:
    """The first table must hold each word once. A context that is not listed is added, with unchanged scores."""
    tables = list(tables)
    levels: Trie = []
    while len(levels) < len(tables):
        grams, log_probs, backoffs = table = tables[len(levels)]
        contexts = trie.find(levels, grams[:, :-1])
        if contexts.min(initial=0) < 0:
            missing = np.unique(grams[contexts < 0, :-1], axis=0)
            completed = tables[len(levels) - 1].with_rows(missing, trie.conditional(levels, missing))
            levels.pop()
            tables[len(levels)] = completed
            continue
        starts, words, rows, repeated = _arpa.sort(contexts, grams[:, -1], len(levels[-1]) if levels else 1)
        if repeated >= 0:
            raise RepeatedNgram(len(levels) + 1, repeated)
        taken = [(log_probs, rows), (backoffs, rows[:0] if table is tables[-1] else rows)]
        levels.append(Level(starts, words, *parallel.run_all(lambda pair: pair[0].take(pair[1]), taken)))
    return levels


def with_suffixes(levels: Trie) -> Trie:
    """The same scores, from a trie that lists each n-gram less its first word, as KenLM needs."""
    suffixes = np.zeros(len(levels[0]), np.int32)  # Of each n-gram, as an index into the level below.
    for index, level in enumerate(levels[1:], 1):
        below = levels[index - 1]
        suffixes = _search.children(below.starts, below.words, level.spread(suffixes), level.words)
        if suffixes.min(initial=0) < 0:
            spelt = trie.spell_out(levels)
            tables = [Table(grams, own.log_probs, own.backoffs) for grams, own in zip(spelt, levels, strict=True)]
            missing = np.unique(spelt[index][suffixes < 0, 1:], axis=0)
            tables[index - 1] = tables[index - 1].with_rows(missing, trie.conditional(levels, missing))
            return with_suffixes(assemble(tables))
    return levels
