"""What a model gains from the document so far. No row is timed."""

import shlex
from collections.abc import Iterator

from benchmarks.measure import LRLM, Bench, Row


def _news(bench: Bench) -> Iterator[Row]:
    train, valid, test = (
        shlex.quote(str(bench.data.parent / "tables" / f"xho.{part}.tsv")) for part in ("train", "dev", "test")
    )
    for context in ("sentence", "document"):
        options = f"--column text --prepare --split-sentences --epochs 10 --context {context}"
        bench.run(f"{LRLM} train lstm {train} --valid {valid} {options} -o {context}.lm", cores=1)

    def bits(model: str, options: str = "") -> float:
        return bench.evaluate(model, f"{test} --column text {options}", cores=1)["bits_per_character"]

    baseline = bits("sentence.lm")
    for label, options, target in (("with context", "", 0.02), ("with context, adapting", "--adapt", 0.07)):
        own = bits("document.lm", options)
        figures = f"{own:.3f}", f"{baseline:.3f}, sentence by sentence", f"{own / baseline - 1:+.1%}", f"{-target:.0%}"
        yield Row(f"isiXhosa news, LSTM {label}", *figures, met=own <= baseline * (1 - target))


def run(bench: Bench) -> Iterator[Row]:
    train, valid, test = bench.split("ptb")
    bench.run(
        f"{LRLM} train rnn {train} --valid {valid} --hidden 300 --classes 10 --context document -o rnn.lm", cores=1
    )
    own, published = bench.evaluate("rnn.lm", test, cores=1)["perplexity"], 124.7
    figures = f"{own:.1f}", f"{published}, Mikolov (2012)", f"{own / published - 1:+.1%}", "no higher"
    yield Row("`ptb`, RNN with context", *figures, met=own <= published)
    adapted = bench.evaluate("rnn.lm", f"{test} --adapt", cores=1)["perplexity"]
    yield Row(
        "`ptb`, RNN with context, adapting", f"{adapted:.1f}", f"{own:.1f}, as it is", f"{adapted / own - 1:+.1%}"
    )
    yield from _news(bench)
