"""5-grams against KenLM and SRILM, with two cores open to each."""

import shutil
from collections.abc import Iterator
from importlib.util import find_spec

from benchmarks.measure import LRLM, PYTHON, Bench, Row, faster, megabytes
from lrlm_core.text.artificial import Language

# Each prints the seconds of its best pass over a million tokens, with the model and the lines already in memory.
_SCORING = """
import itertools, sys, time, {module}
lines = open(sys.argv[1]).read().splitlines()
lines = list(itertools.islice(itertools.cycle(lines), 10**6 * len(lines) // sum(line.count(" ") + 2 for line in lines)))
model = {load}
times = []
for _ in range(5):
    start = time.perf_counter()
    scores = {score}
    times.append(time.perf_counter() - start)
print("seconds", min(times), "total", -sum(scores))
"""
_OURS = {
    "module": "lrlm_core",
    "load": "lrlm_core.load('ours.lm')",
    "score": "lrlm_core.score(model, lines).sentence_log_probs",
}
_THEIRS = {"module": "kenlm", "load": "kenlm.Model('theirs.bin')", "score": "list(map(model.score, lines))"}


def write_artificial(bench: Bench, words: int, held_out: int) -> tuple[str, str]:
    """Training and test text of the agglutinating language, prepared."""
    lines = (
        Language("agglutinating", words + held_out, 1).text().lower().translate(dict.fromkeys(b",.?")).splitlines(True)
    )
    cut = len(lines) * words // (words + held_out)
    names = f"{words}.train", f"{words}.test"
    for name, part in zip(names, (lines[:cut], lines[cut:]), strict=True):
        (bench.scratch / name).write_text("".join(part))
    return names


def _agree(ours: float, theirs: float) -> bool:
    return abs(ours / theirs - 1) < 1e-3


def _lmplz(train: str) -> str:
    return f"lmplz -o 5 -S 200M -T . --discount_fallback < {train} >"


def _training(bench: Bench, size: str, train: str, repeats: int, most_bytes: int | None) -> Iterator[Row]:
    ours, theirs = bench.median(f"{LRLM} train ngram {train} -o out.arpa", f"{_lmplz(train)} out.arpa", repeats=repeats)
    yield faster(f"Text to ARPA, against `lmplz`: {size}", ours.seconds, theirs.seconds, 5)
    tokens = bench.run(f"wc -lw < {train}")
    bare = bench.run(f"{PYTHON} -c 'import lrlm_core.ngram.model'").peak_bytes
    each = (ours.peak_bytes - bare) / sum(map(int, tokens.lines[0][1].split()))
    peaks = map(megabytes, (ours.peak_bytes, theirs.peak_bytes))
    row = Row(f"Peak memory in training: {size}", next(peaks), next(peaks), f"{each:.0f} bytes a token")
    yield row._replace(target=str(most_bytes), met=each <= most_bytes) if most_bytes else row


def _against_kenlm(bench: Bench, size: str, train: str, test: str, repeats: int) -> Iterator[Row]:
    yield from _training(bench, size, train, repeats, most_bytes=60)
    lmplz = _lmplz(train)
    ours, theirs = bench.median(
        f"{LRLM} train ngram {train} -o out.lm && {LRLM} eval out.lm {test}",
        f"{lmplz} out.arpa && query -v summary out.arpa < {test}",
        repeats=repeats,
    )
    figures = ours.number(r"^perplexity\s+([\d.]+)"), theirs.number(r"excluding OOVs:\s+([\d.]+)")
    notes = f", perplexity {figures[0]:.2f}", f", perplexity {figures[1]:.2f}"
    row = faster(
        f"Text to test perplexity, against `lmplz` and `query`: {size}", ours.seconds, theirs.seconds, 5, notes
    )
    yield row._replace(met=row.met and _agree(*figures))
    bench.run(f"{lmplz} theirs.arpa")
    ours, theirs = bench.median(
        f"{LRLM} convert theirs.arpa -o out.lm", "build_binary theirs.arpa out.bin", repeats=repeats
    )
    yield faster(f"Reading `lmplz`'s ARPA, against `build_binary`: {size}", ours.seconds, theirs.seconds, 2)
    if find_spec("kenlm"):
        bench.run(f"{LRLM} convert theirs.arpa -o ours.lm && build_binary theirs.arpa theirs.bin")
        for name, parts in (("ours.py", _OURS), ("theirs.py", _THEIRS)):
            (bench.scratch / name).write_text(_SCORING.format(**parts))
        for kind, text in (("test", test), ("training", train)):
            runs = [bench.run(f"{PYTHON} {script} {text}") for script in ("ours.py", "theirs.py")]
            seconds, totals = ([run.number(rf"{label} ([\d.]+)") for run in runs] for label in ("seconds", "total"))
            row = faster(
                f"Scoring a million {kind} tokens, against the `kenlm` module: {size}", seconds[0], seconds[1], 2
            )
            yield row._replace(met=row.met and _agree(*totals))


def run(bench: Bench) -> Iterator[Row]:
    train, _, test = bench.split("ptb")
    for size, texts, repeats in (("`ptb`", (train, test), 7), ("10M words", write_artificial(bench, 10**7, 10**6), 3)):
        if all(map(shutil.which, ("lmplz", "query", "build_binary"))):
            yield from _against_kenlm(bench, size, *texts, repeats)
        else:
            (ours,) = bench.median(f"{LRLM} train ngram {texts[0]} -o out.arpa", repeats=repeats)
            yield Row(f"Text to ARPA: {size}", f"{ours.seconds:.3g} s", "KenLM is not on PATH", "")
    if shutil.which("lmplz"):
        yield from _training(bench, "`isolezwe`", bench.split("isolezwe")[0], 7, most_bytes=None)
    if shutil.which("ngram-count"):
        options = "-order 5 -kndiscount -interpolate -gt3min 1 -gt4min 1 -gt5min 1"
        ours, theirs = bench.median(
            f"{LRLM} train ngram {train} -o out.arpa", f"ngram-count {options} -text {train} -lm out.arpa"
        )
        yield faster("Text to ARPA, against SRILM's `ngram-count`: `ptb`", ours.seconds, theirs.seconds, None)
