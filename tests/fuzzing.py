"""Damages model files at random. Each must then load and score, or be refused; a crash ends this process."""

import json
import random
import re
import sys
from collections import Counter
from pathlib import Path

import xxhash

import lrlm_core

LINES = ["a b c", "b c a d", "c c b", "a b d é"] * 2
INSERTS = [b"", b"\n", b"\t", b"\\", b"-", b"9", b"99999999999", b"e999", b"\xff", b"\0", b"<s>", b"\\end\\"]


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        at, kind = chance.randrange(len(data) or 1), chance.random()
        if kind < 0.5 and data:
            data[at] = chance.choice([0, 1, 0x7F, 0xFF, ord("1"), ord("9"), chance.randrange(256)])
        elif kind < 0.7 and (numbers := list(re.finditer(rb"\d+", data))):
            start, stop = chance.choice(numbers).span()
            data[start:stop] = chance.choice([b"0", b"9", b"1"]) * (stop - start)
        elif kind < 0.95:
            data[at : at + chance.randrange(4)] = chance.choice(INSERTS)
        else:
            del data[at:]
    return data


def main(folder, rounds):
    ngram, rnn = lrlm_core.train("ngram", LINES, order=3), lrlm_core.train("rnn", LINES, epochs=1, hidden=3, classes=2)
    pieces = lrlm_core.train("ngram", LINES, order=2, unit="bpe:12")
    models = {
        "a.arpa": ngram,
        "a.arpa.gz": ngram,
        "a.lm": ngram,
        "r.lm": rnn,
        "m.lm": lrlm_core.mix([ngram, rnn], weights=[1, 1]),
        "p.lm": pieces,
    }
    chance, outcomes = random.Random(1), Counter()
    for name, model in models.items():
        model.save(folder / name)
        whole = (folder / name).read_bytes()
        for _ in range(rounds):
            data = damaged(whole, chance)
            if name.endswith(".lm") and len(data) > 24:  # Get past the checksum, to what lies behind it.
                data[16:24] = xxhash.xxh3_64_intdigest(data[24:]).to_bytes(8, "little")
            (folder / name).unlink()
            (folder / name).write_bytes(data)
            try:
                loaded = lrlm_core.load(folder / name)
                lrlm_core.score(loaded, [*LINES, "z a"], as_is=True)
                loaded.step([None], [1])
                if loaded.family == "ngram":
                    loaded.save(folder / "again.arpa")
                outcomes["loaded"] += 1
            except lrlm_core.LrlmError:
                outcomes["refused"] += 1
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
