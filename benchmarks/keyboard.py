"""How quickly the models that `lrlm choose` finds answer a key. With --keep, it takes those of the part `choose`."""

import json
from collections.abc import Iterator

from benchmarks.choose import news, table
from benchmarks.measure import LRLM, Bench, Row

_MODELS = "results/xho/models/xho"


def run(bench: Bench) -> Iterator[Row]:
    if not (bench.scratch / _MODELS).exists():
        list(news(bench))
    for label, model, target in (("the mixture", "best", 5), ("the subword n-gram", "chosen-ngram", 0.5)):
        command = f"{LRLM} keyboard {_MODELS}/{model}.lm {table(bench, 'xho.test')} --words 600 --json"
        typed = json.loads(bench.run(command).lines[-1][1])
        each, saved = typed["milliseconds_per_key"], f"{typed['keystrokes_saved']:.1%} of keys saved"
        yield Row(f"A key, with {label}", f"{each:.2g} ms", "", saved, f"{target} ms", each <= target)
