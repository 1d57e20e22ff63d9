"""Smoothing straight from the textbook, on dictionaries. Each function returns p(word, history)."""

from collections import Counter, defaultdict
from functools import cache
from math import log2


class Counts:
    def __init__(self, lines, order):
        self.order, self.grams = order, Counter()
        for line in lines:
            tokens = ("<s>", *line.split(), "</s>")
            for end in range(1, len(tokens)):
                self.grams.update(tokens[start : end + 1] for start in range(max(0, end - order + 1), end + 1))
        self.words = sorted({gram[0] for gram in self.grams if len(gram) == 1} | {"<unk>"})

    def continuations(self):
        preceded = Counter(gram[1:] for gram in self.grams)
        return {g: c if len(g) == self.order or g[0] == "<s>" else preceded[g] for g, c in self.grams.items()}

    def cut(self, history):
        return tuple(history[max(0, len(history) - self.order + 1) :])


def followers(grams):
    table = defaultdict(dict)
    for gram, count in grams.items():
        table[gram[:-1]][gram[-1]] = count
    return table


def counts_of_counts(grams, length):
    return Counter(count for gram, count in grams.items() if len(gram) == length)


def recursive(counts, grams, share, backs_off=False):
    """`share(history, followers, count)` is what a word with that count keeps."""
    table = followers(grams)

    @cache
    def kept_after(history):
        return {word: share(history, table[history], count) for word, count in table[history].items()}

    def p(word, history):
        lower = (lambda w: p(w, history[1:])) if history else (lambda w: 1 / len(counts.words))
        if history not in table:
            return lower(word)
        kept = kept_after(history)
        left = 1 - sum(kept.values())
        if backs_off and history:
            return kept[word] if word in kept else left * lower(word) / (1 - sum(map(lower, kept)))
        return kept.get(word, 0) + left * lower(word)

    return lambda word, history: p(word, counts.cut(history))


def kneser_ney(counts, modified, backs_off):
    grams, discounts = counts.continuations(), {}
    for length in range(1, counts.order + 1):
        n = counts_of_counts(grams, length)
        y = n[1] / (n[1] + 2 * n[2])
        discounts[length] = (
            [1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]] if modified else [y] * 3
        )
    return recursive(
        counts, grams, lambda h, seen, c: (c - discounts[len(h) + 1][min(c, 3) - 1]) / sum(seen.values()), backs_off
    )


def absolute(counts, discount):
    return recursive(counts, counts.grams, lambda h, seen, c: (c - discount) / sum(seen.values()))


def witten_bell(counts):
    return recursive(counts, counts.grams, lambda h, seen, c: c / (sum(seen.values()) + len(seen)))


def maximum_likelihood(counts):
    return recursive(counts, counts.grams, lambda h, seen, c: c / sum(seen.values()))


def linear(counts):
    table, unigram = followers(counts.grams), witten_bell(counts)

    def p(word, history):
        history = counts.cut(history)
        seen = [table[history[k:]] for k in range(len(history)) if history[k:] in table]
        return (unigram(word, ()) + sum(s.get(word, 0) / sum(s.values()) for s in seen)) / (len(seen) + 1)

    return p


def katz(counts):
    n = {length: counts_of_counts(counts.grams, length) for length in range(2, counts.order + 1)}

    def kept(history, count):
        if not history:
            return count
        seen = n[len(history) + 1]
        k = max(r for r in range(8) if seen[r + 1])
        common = (k + 1) * seen[k + 1] / seen[1]
        ratio = ((count + 1) * seen[count + 1] / seen[count] / count - common) / (1 - common)
        return count * ratio if count <= k and 0 < ratio <= 1 else count

    def share(history, seen, count):
        untouched = all(kept(history, other) == other for other in seen.values())
        return kept(history, count) / (sum(seen.values()) + untouched)

    return recursive(counts, counts.grams, share, backs_off=True)


def additive(counts, delta):
    table = followers(counts.grams)

    def p(word, history):
        seen = table.get(counts.cut(history), {})
        return (seen.get(word, 0) + delta) / (sum(seen.values()) + delta * len(counts.words))

    return p


def good_turing(counts):
    table = followers(counts.grams)

    def p(word, history):
        history = counts.cut(history)
        n = counts_of_counts(counts.grams, len(history) + 1)
        n[0] = sum(len(other) == len(history) for other in table) * len(counts.words) - n.total()

        def adjusted(r):
            star = (r + 1) * n[r + 1] / n[r]
            return star if not r or (r <= 7 and 0 < star < r) else r

        seen = table.get(history, {})
        return adjusted(seen.get(word, 0)) / sum(adjusted(seen.get(other, 0)) for other in counts.words)

    return p


def stupid_backoff(counts):
    table = followers(counts.grams)

    def p(word, history):
        history = counts.cut(history)
        for start in range(len(history) + 1):
            if word in (seen := table.get(context := history[start:], {})):
                short = 0 if context[:1] == ("<s>",) else counts.order - 1 - len(context)
                return 0.4**short * seen[word] / sum(seen.values())
        return 0.4 ** (counts.order - 1) * 0.5 / sum(table[()].values())

    return p


def events(lines):
    for line in lines:
        tokens = ("<s>", *line.split(), "</s>")
        yield from ((tokens[end], tokens[:end]) for end in range(1, len(tokens)))


def jelinek_mercer(counts, valid, rounds=40):
    table, weights = followers(counts.grams), defaultdict(lambda: 0.5)

    def bucket(history, seen):
        return len(history), int(log2(sum(seen.values())))

    def model():
        return recursive(counts, counts.grams, lambda h, seen, c: weights[bucket(h, seen)] * c / sum(seen.values()))

    for _ in range(rounds):
        drawn, offered, p = Counter(), Counter(), model()
        for word, history in events(valid):
            if (word,) not in counts.grams:
                continue
            history, reached = counts.cut(history), 1.0
            for context in (history[k:] for k in range(len(history) + 1) if history[k:] in table):
                seen, key = table[context], bucket(context, table[context])
                here = weights[key] * seen.get(word, 0) / sum(seen.values()) / p(word, context)
                drawn[key] += reached * here
                offered[key] += reached
                reached *= 1 - here
        weights.update({key: (drawn[key] + 0.5) / (offered[key] + 1) for key in offered})
    return model()
