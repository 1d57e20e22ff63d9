"""Every command, and its call from Python, on a small and a large text that nothing was tuned on."""

import shlex
import shutil
from collections.abc import Iterator

from benchmarks.measure import LRLM, PYTHON, Bench, Row, faster
from lrlm_core.text.artificial import Language

SIZES = 20_000, 2_000_000
_CALL = """
import time, lrlm_core.api, lrlm_core as l
start = time.perf_counter()
{}
print("seconds", time.perf_counter() - start)
"""


def _training(options: str, keywords: str, model: str, family: str = "ngram") -> tuple[str, str]:
    return f"train {family} train {options} -o {model}", f"l.train('{family}', 'train', {keywords})"


def _uses(model: str, label: str) -> dict[str, tuple[str, str]]:
    return {
        f"`eval`, {label}": (f"eval {model} test", f"l.evaluate('{model}', 'test').perplexity"),
        f"`predict`, {label}": (f"predict {model}", f"l.predict('{model}')"),
        f"`sample -n 100`, {label}": (f"sample {model} -n 100", f"list(l.sample('{model}', 100))"),
    }


_CASES = {
    "`prepare`": ("prepare raw -o train", "l.prepare('raw')"),
    "`train ngram`": _training("", "", "5.lm"),
    "`train ngram`, Katz": _training("--smoothing katz --order 3", "smoothing='katz', order=3", "3.lm"),
    "`train ngram`, fitted": _training(
        "--smoothing fitted-kneser-ney --valid test", "smoothing='fitted-kneser-ney', valid='test'", "out.lm"
    ),
    "`train ngram`, `bpe:1000`": _training("--unit bpe:1000", "unit='bpe:1000'", "bpe.lm"),
    "`train ngram`, `unigram:1000`": _training("--unit unigram:1000", "unit='unigram:1000'", "out.lm"),
    "`train rnn --epochs 1`": _training("--epochs 1", "epochs=1", "rnn.lm", "rnn"),
    "`convert` to ARPA": ("convert 5.lm -o 5.arpa", "l.load('5.lm').save('out.arpa')"),
    "`convert` from ARPA": ("convert 5.arpa -o out.lm", "l.load('5.arpa').save('out.lm')"),
    "`prune`": ("prune 5.lm -o out.lm", "l.prune('5.lm')"),
    "`mix`": ("mix 5.lm rnn.lm --valid test -o mix.lm", "l.mix(['5.lm', 'rnn.lm'], valid='test')"),
    "`score`": ("score 5.lm train > out.txt", "l.score('5.lm', 'train').sentence_log_probs"),
    "`rescore`, RNN": ("rescore rnn.lm nbest", "l.rescore('rnn.lm', 'nbest')"),
    **_uses("5.lm", "n-gram"),
    **_uses("bpe.lm", "subword n-gram"),
    **_uses("rnn.lm", "RNN"),
    **_uses("mix.lm", "mixture"),
}
_AGAINST_SRILM = {
    "Pruning": ("prune 5.arpa -o out.arpa", "-prune 1e-7 -write-lm out.arpa"),
    "Mixing into ARPA": ("mix 5.arpa 3.arpa --weights 1 1 -o out.arpa", "-mix-lm 3.arpa -write-lm out.arpa"),
    "Sampling 100 sentences": ("sample 5.arpa -n 100", "-gen 100"),
}


def _times(bench: Bench, words: int) -> Iterator[tuple[float, float]]:
    """Of each command, and of its call in a process that has imported lrlm."""
    lines = Language("isolating", words + words // 20, 7).text().splitlines(True)
    (bench.scratch / "raw").write_text("".join(lines[len(lines) // 21 :]))
    (bench.scratch / "held").write_text("".join(lines[: len(lines) // 21]))
    bench.run(f"{LRLM} prepare held -o test")
    test = (bench.scratch / "test").read_text().splitlines(True)
    (bench.scratch / "nbest").write_text("".join(f"u{n // 10}-{n % 10} {line}" for n, line in enumerate(test)))
    for command, call in _CASES.values():
        seconds = bench.run(f"{LRLM} {command}").seconds
        yield seconds, bench.run(f"{PYTHON} -c {shlex.quote(_CALL.format(call))}").number(r"seconds ([\d.e-]+)")


def run(bench: Bench) -> Iterator[Row]:
    small, large = (list(_times(bench, words)) for words in SIZES)
    for label, few, many in zip(_CASES, small, large, strict=True):
        growth = many[0] / few[0]
        ours, theirs = ("{:.2f} s; {:.2f} s".format(*times) for times in (many, few))
        yield Row(label, ours, theirs, f"{growth:.0f}×", "100× or less", growth <= 100)
    if shutil.which("ngram"):
        bench.run(f"{LRLM} convert 3.lm -o 3.arpa")
        for label, (ours, theirs) in _AGAINST_SRILM.items():
            own, peer = bench.run(f"{LRLM} {ours}"), bench.run(f"ngram -order 5 -lm 5.arpa {theirs}")
            yield faster(f"{label}, from the larger ARPA file, against SRILM", own.seconds, peer.seconds, 3)
