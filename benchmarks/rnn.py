"""The RNN against RNNLM and faster-rnnlm, on one core."""

import shutil
import time
from collections.abc import Iterator

import numpy as np
from threadpoolctl import threadpool_limits

import lrlm_core
from benchmarks.measure import LRLM, Bench, Cost, Row, faster, megabytes
from lrlm_core.rnn.model import RnnModel
from lrlm_core.text.vocabulary import read_tokens

Curves = dict[tuple[str, str], list[tuple[float, float]]]  # By case and trainer: seconds and validation perplexity.

CASES = {("tso", 100): 30, ("ptb", 100): 30, ("tso", 300): 50, ("ptb", 300): None, ("zul", 100): None}
RNNLM_OPTIONS = "-class 100 -bptt 5 -independent -binary -debug 0"
_LADDER = [round(0.3 * 1.15**step, 2) for step in range(26)]
_VALID = r"validation perplexity ([\d.]+)"


def _command(bench: Bench, corpus: str, hidden: int, options: str = "") -> str:
    train, valid, _ = bench.split(corpus)
    return f"{LRLM} train rnn {train} --valid {valid} -o out.lm --hidden {hidden} {options}"


def _train(bench: Bench, corpus: str, hidden: int, options: str = "", cores: int = 1) -> tuple[Cost, float]:
    cost = bench.run(_command(bench, corpus, hidden, options) + " && mv out.lm last.lm", cores)
    return cost, bench.evaluate("last.lm", bench.split(corpus)[2])["perplexity"]


def _reach(bench: Bench, corpus: str, hidden: int, goal: float) -> tuple[float, str, list[Cost]]:
    """The time of the shortest run that reaches a validation perplexity, a note on it, and all the runs.

    Its model is left as last.lm.
    """
    runs = []
    for epochs in _LADDER:
        command = _command(bench, corpus, hidden, f"--epochs {epochs}")
        runs.append(bench.run(f"{command} && mv out.lm last.lm", cores=1))
        if runs[-1].number(_VALID) <= goal:
            return bench.median(command, cores=1, repeats=3)[0].seconds, f", {epochs} epochs", runs
    return float("inf"), "", runs


def _against_rnnlm(bench: Bench, corpus: str, hidden: int, curves: Curves) -> Iterator[Row]:
    case, (train, valid, test) = f"`{corpus}`, {hidden} units", bench.split(corpus)
    options = f"-hidden {hidden} {RNNLM_OPTIONS}"
    peer = bench.run(f"rnnlm -train {train} -valid {valid} -rnnlm out.rnn {options} && mv out.rnn peer.rnn", cores=1)
    goal, theirs = (
        bench.run(f"rnnlm -rnnlm peer.rnn -test {text} -independent").number(r"PPL net: ([\d.]+)")
        for text in (valid, test)
    )
    curves[case, "RNNLM"] = [(at, 2**bits) for at, bits in peer.timed(r"VALID entropy: ([\d.]+)")]
    note = f", perplexity {theirs:.1f}"
    seconds, epochs, runs = _reach(bench, corpus, hidden, goal)
    notes = f"{epochs}, perplexity {bench.evaluate('last.lm', test)['perplexity']:.1f}", note
    yield faster(f"Time to RNNLM's validation perplexity: {case}", seconds, peer.seconds, CASES[corpus, hidden], notes)
    cost, ours = _train(bench, corpus, hidden)
    curves[case, "lrlm"] = [(run.seconds, run.number(_VALID)) for run in [*runs, cost]]
    row = faster(f"Default settings: {case}", cost.seconds, peer.seconds, 10, (f", perplexity {ours:.1f}", note))
    row = row._replace(result=f"{row.result}, {1 - ours / theirs:.1%} lower")
    if corpus == "zul":
        bench.run(f"{LRLM} train ngram {train} -o ngram.lm")
        ngram = bench.evaluate("ngram.lm", test)["perplexity"]
        yield row._replace(target=f"the 5-gram's {ngram:.0f}", met=ours <= ngram)
    else:
        yield row._replace(target="10×, 5% lower", met=bool(row.met and ours <= 0.95 * theirs))
    share = cost.peak_bytes / peer.peak_bytes
    peaks = megabytes(cost.peak_bytes), megabytes(peer.peak_bytes)
    yield Row(f"Peak memory: {case}", *peaks, f"{share:.0%}", "below", share < 1)
    if hidden == 100:
        cost, ours = _train(bench, corpus, hidden, "--recipe rnnlm")
        row = faster(f"`--recipe rnnlm`: {case}", cost.seconds, peer.seconds, 2, (f", perplexity {ours:.1f}", note))
        row = row._replace(result=f"{row.result}, {ours / theirs - 1:+.1%}", target="2×, within 5%")
        yield row._replace(met=row.met and abs(ours / theirs - 1) <= 0.05)


def _against_faster_rnnlm(bench: Bench, curves: Curves) -> Row:
    train, valid, _ = bench.split("ptb")
    options = "--hidden 100 --threads 1 --hidden-type tanh --alpha 0.02 --bptt-skip 8 --arity 4"
    peer = bench.run(f"faster-rnnlm --rnnlm out.rnn --train {train} --valid {valid} {options}", cores=1)
    curve = [(at, 2**bits) for at, bits in peer.timed(r"entropy \(bits\) valid: +([\d.]+)")]
    curves["`ptb`, 100 units", "faster-rnnlm"] = curve
    theirs = min(perplexity for _, perplexity in curve)
    seconds, epochs, _ = _reach(bench, "ptb", 100, theirs)
    measure = "Time to faster-rnnlm's validation perplexity: `ptb`, 100 units"
    return faster(measure, seconds, peer.seconds, 8, (epochs, f", perplexity {theirs:.1f}"))


def _threads(bench: Bench) -> Row:
    one, two = bench.median(*(_command(bench, "tso", 300, f"--epochs 3 --threads {n}") for n in (1, 2)), repeats=3)
    models = {_train(bench, "tso", 300, "--epochs 1 --threads 2", cores=2)[1] for _ in range(2)}
    notes = f", perplexity {two.number(_VALID):.1f}", f" on one, perplexity {one.number(_VALID):.1f}"
    row = faster("`--threads 2`: `tso`, 300 units, 3 epochs", two.seconds, one.seconds, 1.5, notes)
    return row._replace(target="1.5×, repeatable", met=row.met and len(models) == 1)


def _arithmetic(bench: Bench) -> Iterator[Row]:
    """Training's multiplications and additions each second, against the best that BLAS does on large matrices."""
    square, times = np.ones((2048, 2048), np.float32), []
    with threadpool_limits(1):
        for _ in range(6):
            start = time.perf_counter()
            square @ square
            times.append(time.perf_counter() - start)
    peak = 2 * 2048**3 / min(times)
    for hidden in (100, 300):
        short, long = (_train(bench, "tso", hidden, f"--epochs {epochs}")[0].seconds for epochs in (1, 4))
        model = lrlm_core.load(bench.scratch / "last.lm")
        assert isinstance(model, RnnModel)
        ids = model.vocabulary.encode(read_tokens(bench.data / "tso.train.txt", None)).ids
        sizes = np.diff(model.weights.class_starts)
        word_rows = np.repeat(np.where(sizes > 1, sizes, 0), sizes)[model.weights.ranks[ids]].sum()
        rate = 6 * hidden * (len(ids) * (hidden + len(sizes)) + word_rows) / ((long - short) / 3)
        speeds = (f"{value / 1e9:.0f} GFLOP/s" for value in (rate, peak))
        yield Row(
            f"Share of the core's peak arithmetic: `tso`, {hidden} units",
            next(speeds),
            next(speeds),
            f"{rate / peak:.0%}",
        )


def _plot(bench: Bench, curves: Curves) -> None:
    import pandas as pd

    from lrlm_core.study.report import figures

    rows = [(case.replace("`", ""), tool, *point) for (case, tool), points in curves.items() for point in points]
    frame = pd.DataFrame(rows, columns=["corpus", "trainer", "seconds", "perplexity"])
    figures.set_style()
    labels = "Seconds on one core", "Validation perplexity"
    figure = figures.lines(frame, "seconds", "perplexity", labels, series="trainer", log="x")
    figure.savefig(bench.docs / "perplexity_against_time.png", dpi=110)


def run(bench: Bench) -> Iterator[Row]:
    curves: Curves = {}
    yield _threads(bench)
    yield from _arithmetic(bench)
    if shutil.which("faster-rnnlm"):
        yield _against_faster_rnnlm(bench, curves)
    for corpus, hidden in CASES:
        if shutil.which("rnnlm"):
            yield from _against_rnnlm(bench, corpus, hidden, curves)
        else:
            cost, perplexity = _train(bench, corpus, hidden)
            curves[f"`{corpus}`, {hidden} units", "lrlm"] = cost.timed(_VALID)
            ours = f"{cost.seconds:.3g} s, perplexity {perplexity:.1f}"
            yield Row(f"Default settings: `{corpus}`, {hidden} units", ours, "RNNLM is not on PATH", "")
    _plot(bench, curves)
