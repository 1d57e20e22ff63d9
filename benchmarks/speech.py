"""Words wrong on Mboshi speech, and the time to each peer's error rate, on one core."""

import json
import shlex
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import lrlm_core
from benchmarks.measure import LRLM, PYTHON, Bench, Row, faster

_VALIDATED = 310  # The last lines of the training text.
_QUICK_BEAM = 10
_FITTED = "--smoothing fitted-kneser-ney"
_WORDS_WRONG = r"word error rate ([\d.]+)"


def _decoding_options(folder: Path) -> str:
    at = shlex.quote(str(folder))
    return f"{at}/test.npz --labels {at}/vocab.json --tune {at}/tune.npz --references {at}/'*.references.txt'"


def _error_rates(bench: Bench, folder: Path) -> Iterator[Row]:
    lines = (folder / "train.txt").read_text().splitlines(True)
    for name, part in (("train", lines[:-_VALIDATED]), ("valid", lines[-_VALIDATED:])):
        (bench.scratch / name).write_text("".join(part))
    recipes = {
        "chars": f"ngram --unit char --order 10 {_FITTED}",
        "words": f"ngram --order 3 {_FITTED}",
        "lstm": "lstm",
    }
    for name, recipe in recipes.items():
        bench.run(f"{LRLM} train {recipe} train --valid valid -o {name}.lm", cores=1)
    bench.run(f"{LRLM} mix lstm.lm chars.lm words.lm --valid valid -o mixture.lm", cores=1)
    for label, model, target in (
        ("character 10-gram", "chars", 44),
        ("mixed with an LSTM and a word 3-gram", "mixture", 40),
    ):
        run = bench.run(f"{LRLM} decode {model}.lm {_decoding_options(folder)} 2>&1 >/dev/null", cores=1)
        own, greedy = run.number(_WORDS_WRONG), run.number(r"word error rate .*greedy ([\d.]+)")
        figures = (
            f"{own:.2f}%, in {run.seconds:.0f} s with tuning",
            f"{greedy:.2f}%, greedy",
            f"{own - greedy:+.1f} points",
        )
        yield Row(f"Words wrong: {label}", *figures, f"{target}%", own <= target)


def _against_peers(bench: Bench, folder: Path) -> Iterator[Row]:
    text = (folder / "train.txt").read_text().splitlines()
    lrlm_core.train("ngram", text, order=4).save(bench.scratch / "words.arpa")
    spelt = (" ".join(line.replace(" ", "|")) for line in text)
    lrlm_core.train("ngram", spelt, order=6).save(bench.scratch / "letters.arpa")
    (model := lrlm_core.train("ngram", text, unit="char", order=6)).save(bench.scratch / "letters.lm")
    tuning = {"tune": folder / "tune.npz", "references": folder / "tune.references.txt", "beam": _QUICK_BEAM}
    weights = lrlm_core.decode(model, folder / "test.npz", folder / "vocab.json", **tuning).weights  # type: ignore[arg-type]
    (bench.scratch / "weights.json").write_text(json.dumps(weights))

    def measure(name: str, beam: int) -> tuple[float, float]:
        script = shlex.join(map(str, (Path(__file__).with_name("decoders.py"), name, folder, beam)))
        run = bench.run(f"{PYTHON} -P {script}", cores=1)
        return run.number(r"seconds ([\d.]+)"), run.number(r"wrong ([\d.]+)")

    own = sorted(measure("lrlm", _QUICK_BEAM) for _ in range(3))[1]
    for name, beam in (("flashlight", 100), ("flashlight", 20), ("pyctcdecode", 100)):
        if find_spec(name):
            peer = measure(name, beam)
            row = faster(
                f"Decoding, against {name}, beam {beam}", own[0], peer[0], 10, (f", {own[1]:.1%}", f", {peer[1]:.1%}")
            )
            yield row._replace(met=row.met and own[1] <= peer[1])


def _steps(bench: Bench) -> Row:
    import kenlm

    train, test = (bench.data / f"ptb.{part}.txt" for part in ("train", "test"))
    (ours := lrlm_core.train("ngram", train)).save(bench.scratch / "ptb.arpa")
    theirs = kenlm.Model(str(bench.scratch / "ptb.arpa"))
    sentences = [[*line.split(), "</s>"] for line in test.read_text().splitlines()]

    def with_lrlm() -> float:
        total, advance = 0.0, ours.advance
        for words in sentences:
            state = ours.begin()
            for word in words:
                log_prob, state = advance(state, word)
                total += log_prob
        return total

    def with_kenlm() -> float:
        total, score, state, after = 0.0, theirs.BaseScore, kenlm.State(), kenlm.State()
        for words in sentences:
            theirs.BeginSentenceWrite(state)
            for word in words:
                total += score(state, word, after)
                state, after = after, state
        return total

    def timed(action: Callable[[], float]) -> tuple[float, float]:
        start, total = time.perf_counter(), action()
        return time.perf_counter() - start, total

    own, peer = map(min, zip(*((timed(with_lrlm), timed(with_kenlm)) for _ in range(15)), strict=True))
    row = faster("`advance` through `ptb`'s test text, against `kenlm`'s `BaseScore`", own[0], peer[0], 1)
    return row._replace(met=row.met and abs(own[1] / peer[1] - 1) < 1e-3)


def run(bench: Bench) -> Iterator[Row]:
    yield from _error_rates(bench, bench.data.parent / "speech")
    yield from _against_peers(bench, bench.data.parent / "speech")
    if find_spec("kenlm"):
        yield _steps(bench)
