import re
import subprocess
import sys

import pytest

from lrlm_core._support import provenance
from lrlm_core.study.running import code

# Each may import from its own line and the lines above it, but no model package from another.
LAYERS = [
    {"errors", "_support"},
    {"text"},
    {"model", "families"},
    {"ngram", "rnn", "neural"},
    {"mixing", "evaluation"},
    {"decoding"},
    {"api", "study"},
    {"cli", "__init__", "__main__"},
]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names}
FILES = [file for file in provenance.PACKAGE.rglob("*") if file.suffix in (".py", ".pyx", ".pxd")]


def part_of(file):
    return file.relative_to(provenance.PACKAGE).parts[0].partition(".")[0]


def test_imports_run_one_way():
    for file in FILES:
        own = part_of(file)
        for other in {part_of(found) for module in code.imports_of(file) for found in code.files_of(module)} - {own}:
            assert RANKS[other] <= RANKS[own] and not {own, other} <= LAYERS[3], f"{file} imports {other}"


def test_imports_are_written_as_the_code_digest_expects():
    assert not [
        file for file in FILES if re.search(r"^\s*(c?import lrlm_core|from \.)", file.read_text(), re.MULTILINE)
    ]


@pytest.mark.parametrize(("library", "home"), [("torch", {"neural"}), ("snakemake", set()), ("pandas", {"study"})])
def test_heavy_libraries_stay_at_home(library, home):
    assert {
        part_of(file) for file in FILES if re.search(rf"^\s*(import|from) {library}\b", file.read_text(), re.MULTILINE)
    } == home


def test_an_ngram_job_loads_nothing_heavy():
    program = (
        "import sys, lrlm_core.study.jobs.training, lrlm_core as l; l.evaluate(l.train('ngram', ['a b']), ['a']); "
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"pandas", "scipy", "torch", "seaborn", "pydantic", "sentencepiece", "regex", "tqdm"}
