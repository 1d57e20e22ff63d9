"""How the study's jobs grow with the corpus, and what the workflow itself costs."""

import shlex
from collections.abc import Iterator

import yaml

from benchmarks.measure import LRLM, PYTHON, Bench, Cost, Row, megabytes
from lrlm_core.text.artificial import Language

SMALL, LARGE = 350_000, 3_500_000
_SPLIT = """
from pathlib import Path
from lrlm_core.study.jobs import corpora as preparing
from lrlm_core.study.running.user_files import corpus_files
source = dict(files=corpus_files("raw.txt", Path("results")), generate=None, download=None, member=None)
preparing.prepare(Path("p"), [source], [], [], {}, None, [], dict(case="lower", split_sentences=None))
settings = dict(folds=10, evaluation_share=0.1, keep_repeats=False, max_words=None, seed=1)
preparing.split(Path("s"), Path("p"), "x", "sentence", **settings)
preparing.variant(Path("v"), Path("p"), Path("s"), "strip")
"""
_STEPS = {
    "`lrlm prepare`": f"{LRLM} prepare raw.txt -o text.txt",
    "The study's preparing and splitting": f"{PYTHON} -c {shlex.quote(_SPLIT)}",
    "Training a 5-gram": f"{LRLM} train ngram text.txt -o ngram.lm",
    "Training a 5-gram on `bpe:1000`": f"{LRLM} train ngram text.txt --unit bpe:1000 -o pieces.lm",
    "Training the RNN for 2 epochs": f"{LRLM} train rnn text.txt --epochs 2 -o rnn.lm",
    "Scoring the text with the 5-gram": f"{LRLM} eval ngram.lm text.txt",
    "Scoring the text with the RNN": f"{LRLM} eval rnn.lm text.txt",
}


def _steps(bench: Bench, words: int) -> list[Cost]:
    (bench.scratch / "raw.txt").write_text(Language("agglutinating", words, 1).text())
    return [bench.run(command, cores=1) for command in _STEPS.values()]


def run(bench: Bench) -> Iterator[Row]:
    for step, small, large in zip(_STEPS, _steps(bench, SMALL), _steps(bench, LARGE), strict=True):
        costs = (f"{cost.seconds:.2f} s, {megabytes(cost.peak_bytes)}" for cost in (large, small))
        time, memory = large.seconds / small.seconds, large.peak_bytes / small.peak_bytes
        yield Row(step, next(costs), next(costs), f"{time:.1f}×, {memory:.1f}×", "15× or less", max(time, memory) <= 15)

    def dry_run(corpora: int) -> Cost:
        listed = [{"name": f"c{number}", "path": "raw.txt"} for number in range(corpora)]
        (bench.scratch / "study.yaml").write_text(yaml.safe_dump({"name": "dry", "corpora": listed}))
        return bench.run(f"{LRLM} study --dry-run --quiet rules --configfile study.yaml")

    many, one = dry_run(11), dry_run(1)
    jobs = (f"{cost.seconds:.1f} s, {cost.number('^total +([0-9]+)'):,.0f} jobs" for cost in (many, one))
    growth = many.seconds / one.seconds
    yield Row(
        "A dry run of the full grid: eleven corpora against one",
        next(jobs),
        next(jobs),
        f"{growth:.1f}×",
        "11× or less",
        growth <= 11,
    )
