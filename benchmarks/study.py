"""The open study from a clean start: what it costs, where the time goes, and what its grid would cost the peers."""

import re
import shlex
import shutil
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import yaml

from benchmarks.measure import LRLM, Bench, Row, megabytes
from benchmarks.rnn import RNNLM_OPTIONS
from lrlm_core.study.config import parsing as config
from lrlm_core.study.corpus import SplitCorpus
from lrlm_core.study.running import launcher, paths
from lrlm_core.study.running.plan import CorpusPlan, Plan
from lrlm_core.study.runs import Run

CONFIG = launcher.WORKFLOW / "studies" / "open.yaml"
_MEASURED_SIZES = 10, 100, 300
_STAGES = {
    r"[^/]+/(prepared|split|\w+\.corpus)": "preparing and splitting",
    "[^/]+/scores/ngram/.*": "n-grams",
    "[^/]+/scores/rnn/.*": "RNNs",
    "[^/]+/(selection.json|final/.*)|models/.*": "choosing, retraining and publishing",
    ".*": "tables and the report",
}


def _seconds(log: Path) -> tuple[float, float]:
    """A job's processor time to start and to work. A download's log has neither."""
    found = re.search(r"processor seconds: ([\d.]+) to start, ([\d.]+) to work", log.read_text())
    return (float(found[1]), float(found[2])) if found else (0, 0)


def _minutes(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 7200 else f"{seconds / 60:.1f} min"


def _ours(bench: Bench, root: Path) -> Iterator[Row]:
    if root.exists():
        raise RuntimeError(f"{root} is there already, and the study must start clean")
    mirror = shlex.quote(f"mirror={bench.data.parent / 'corpora'}")
    cost = bench.run(f"{LRLM} study --cores 2 --configfile {shlex.quote(str(CONFIG))} --config {mirror}")
    forecast = cost.number(r"or (\d+) min on 2 cores") * 60
    times = _minutes(cost.seconds), f"{_minutes(forecast)}, as forecast"
    yield Row("The whole study, on two cores", *times, "", "32 min", cost.seconds <= 32 * 60)
    work = dict.fromkeys(_STAGES.values(), 0.0)
    for log in (root / "logs").rglob("*.log"):
        name = str(log.relative_to(root / "logs").with_suffix(""))
        stage = next(stage for pattern, stage in _STAGES.items() if re.fullmatch(pattern, name))
        work[stage] += _seconds(log)[1]
    whole, overhead = _minutes(cost.cpu_seconds), cost.cpu_seconds - sum(work.values())
    for stage in _STAGES.values():
        yield Row(f"Processor time in {stage}", _minutes(work[stage]), whole, f"{work[stage] / cost.cpu_seconds:.1%}")
    share = overhead / cost.cpu_seconds
    yield Row("Snakemake and start-up", _minutes(overhead), whole, f"{share:.1%}", "under 10%", share < 0.1)
    size = sum(file.stat().st_size for file in root.rglob("*scores") if file.is_file())
    yield Row("Saved scores", megabytes(size), "", "", "under 1 GB", size < 1e9)


def _grid(corpus: CorpusPlan, family: str) -> dict[str, Run]:
    """The jobs of the thesis' own stages, which are those that the peers can do, by their outputs."""
    plan, stages = corpus.study, ("ngram", "rnn", "depth", "punctuation", "data_size")
    outputs = (output for stage in stages for output in plan.jobs[str(plan.table_parts[stage][corpus.name])].inputs)
    return {output: run for output in outputs if (run := corpus.trained[Path(output)]).family == family}


def _our_seconds(root: Path, outputs: Iterable[str]) -> float:
    return sum(sum(_seconds(root / paths.log_of(output))) for output in outputs)


def _rnnlm(bench: Bench, runs: Iterable[Run]) -> tuple[float, float]:
    """Seconds for the runs, from a whole run at 100 units and an epoch at three sizes; and that run's perplexity."""

    def train(options: str) -> float:
        command = f"rnnlm -train train -rnnlm out.rnn {RNNLM_OPTIONS} {options} && mv out.rnn peer.rnn"
        return bench.run(command, cores=1).cpu_seconds

    epochs = [train(f"-hidden {hidden} -one-iter") for hidden in _MEASURED_SIZES]
    whole = train("-hidden 100 -valid valid")
    scoring = bench.run("rnnlm -rnnlm peer.rnn -test test -independent", cores=1)
    curve = np.polynomial.Polynomial.fit(_MEASURED_SIZES, epochs, 2)
    seconds = sum(whole * run.fraction * curve(run.grid[0]["hidden"]) / curve(100) for run in runs)
    return float(seconds), scoring.number(r"PPL net: ([\d.]+)")


def _srilm(bench: Bench, order: int) -> float:
    options = f"-order {order} -kndiscount -interpolate" + "".join(f" -gt{n}min 1" for n in range(3, order + 1))
    scoring = f"cat valid test | ngram -order {order} -lm out.arpa -ppl - -debug 2 > out.scores"
    return bench.run(f"ngram-count {options} -text train -lm out.arpa && {scoring}", cores=1).cpu_seconds


def _peers(bench: Bench, plan: Plan, root: Path) -> Iterator[Row]:
    totals = {"rnn": np.zeros(3), "ngram": np.zeros(3)}  # Models, our seconds, and the peer's.
    for corpus in plan.corpora.values():
        parts = SplitCorpus.load(root / corpus.text()).round(1)
        for name, part in zip(("train", "valid", "test"), parts, strict=True):
            (bench.scratch / name).write_text(part.text())
        rnns, ngrams, srilm = _grid(corpus, "rnn"), _grid(corpus, "ngram"), cache(partial(_srilm, bench))
        seconds, theirs = _rnnlm(bench, rnns.values())
        totals["rnn"] += len(rnns), _our_seconds(root, rnns), seconds
        models = [run.fraction * srilm(settings["order"]) for run in ngrams.values() for settings in run.grid]
        totals["ngram"] += len(models), _our_seconds(root, ngrams), sum(models)
        ours = _first_round(bench, corpus.name)
        measure = f"The `rnnlm` recipe's perplexity against RNNLM's: {corpus.name}, round 1"
        yield Row(measure, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs - 1:+.1%}")
    for family, what in (("rnn", "RNNs, against RNNLM"), ("ngram", "n-grams, against SRILM")):
        count, own, peer = totals[family]
        yield Row(f"The thesis' grid of {count:,.0f} {what}", _minutes(own), _minutes(peer), f"{peer / own:.0f}×")


def _first_round(bench: Bench, corpus: str) -> float:
    rows = (row for row in bench.rows("open", "recipes") if (row["corpus"], row["recipe"]) == (corpus, "rnnlm"))
    return next(rows)["perplexity"]


def run(bench: Bench) -> Iterator[Row]:
    plan = Plan(config.parse(yaml.safe_load(CONFIG.read_bytes())))
    root = bench.scratch / plan.root
    yield from _ours(bench, root)
    if all(map(shutil.which, ("rnnlm", "ngram-count", "ngram"))):
        yield from _peers(bench, plan, root)
