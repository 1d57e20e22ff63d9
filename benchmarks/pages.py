"""The tables in docs/ that the benchmarks write. Each stands between two comments that name it."""

import platform
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from benchmarks.measure import Row

FINDINGS = "ptb", "pretrained", "errors", "study"  # The parts whose tables are in findings.md.
_HEAD = "| Measure | lrlm | Compared with | Result | Target | |\n|---|---|---|---|---|---|\n"
_VECTORS = {"avx512_bf16": "AVX-512 and bfloat16", "avx512f": "AVX-512", "avx2": "AVX2"}  # Widest first.
# What each headline says, and the part and the row whose result it repeats.
_HEADLINES = {
    "A 5-gram from text to ARPA, against KenLM": ("ngram", "Text to ARPA, against `lmplz`: `ptb`"),
    "The same, against SRILM": ("ngram", "Text to ARPA, against SRILM's `ngram-count`: `ptb`"),
    "Scoring, against KenLM's module": ("ngram", "Scoring a million test tokens, against the `kenlm` module: `ptb`"),
    "An RNN to RNNLM's perplexity": ("rnn", "Time to RNNLM's validation perplexity: `ptb`, 100 units"),
    "An RNN to faster-rnnlm's": ("rnn", "Time to faster-rnnlm's validation perplexity: `ptb`, 100 units"),
    "An LSTM to a plain PyTorch one's bits": ("lstm", "Processor time to 1.489 bits per character"),
    "Decoding to flashlight's error rate": ("speech", "Decoding, against flashlight, beam 20"),
    "Decoding to pyctcdecode's": ("speech", "Decoding, against pyctcdecode, beam 100"),
}


def _split(docs: Path, name: str) -> tuple[Path, list[str]]:
    """A table's page, and its text: before the table, the table, and after it."""
    page = docs / ("findings.md" if name in FINDINGS else "performance.md")
    return page, re.split(rf"(?s)(?<=<!-- {name} -->\n)(.*)(?=<!-- end {name} -->)", page.read_text())


def _replace(docs: Path, name: str, table: str) -> None:
    page, (before, _, after) = _split(docs, name)
    page.write_text(before + table + after)


def _gpus() -> list[str]:
    """Networks take a GPU if there is one."""
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    return subprocess.run(query, capture_output=True, text=True).stdout.splitlines() if shutil.which(query[0]) else []


def _machine() -> str:
    facts = dict(re.findall(r"(?m)^(model name|flags)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    flags = facts.get("flags", "").split()
    vectors = next((f" with {name}" for flag, name in _VECTORS.items() if flag in flags), "")
    python = ".".join(platform.python_version_tuple()[:2])
    return ", ".join([facts.get("model name", platform.machine()) + vectors, *_gpus(), f"Python {python}"])


def write(docs: Path, part: str, rows: Iterable[Row]) -> None:
    """The headlines follow. One whose peer was not on PATH is left out."""
    _replace(docs, part, _HEAD + "".join(f"{row.markdown()}\n" for row in rows) + f"\nMachine: {_machine()}.\n")
    table = "| Work | lrlm is faster by |\n|---|--:|\n"
    for label, (source, measure) in _HEADLINES.items():
        for line in _split(docs, source)[1][1].splitlines():
            if line.startswith(f"| {measure} |"):
                table += f"| {label} | {line.split(' | ')[3]} |\n"
    _replace(docs, "headlines", table)
