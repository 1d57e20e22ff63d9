"""python -m benchmarks [PART...]: measure, rewrite those parts' tables in docs/, and fail on a miss."""

import os
import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import pages
from benchmarks.measure import Bench

_PERFORMANCE = "ngram rnn neural lstm context hour choose choose_long keyboard speech commands scale"
PARTS = *_PERFORMANCE.split(), *pages.FINDINGS


def main() -> int:
    parser = ArgumentParser("python -m benchmarks")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--docs", type=Path, default=Path(__file__).parents[1] / "docs")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="work in this folder, and keep what is made")
    arguments = parser.parse_args()
    splits = Path(os.environ.get("LRLM_DATA", ""), "splits").resolve()
    if not splits.is_dir() or set(arguments.parts) - set(PARTS):
        parser.error(f"name parts from {', '.join(PARTS)}, and set LRLM_DATA to the folder that holds splits/")
    missed = False
    for part in arguments.parts or PARTS:
        rows = []
        with TemporaryDirectory() as scratch:
            bench = Bench(splits, (arguments.keep or Path(scratch)).resolve(), arguments.docs)
            bench.scratch.mkdir(parents=True, exist_ok=True)
            for row in import_module(f"benchmarks.{part}").run(bench):
                print(row.markdown(), flush=True)
                rows.append(row)
                missed |= row.met is False
        pages.write(arguments.docs, part, rows)
    return int(missed)


sys.exit(main())
