"""lrlm's LSTM against a plain PyTorch one: time on one core to the same bits per character on isiZulu."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import LRLM, PYTHON, Bench, Row, faster
from benchmarks.neural import UNIT

GOAL = 1.489


def run(bench: Bench) -> Iterator[Row]:
    train, valid, test = bench.split("zul")
    for epochs in range(5, 13):
        ours = bench.run(
            f"{LRLM} train lstm {train} --valid {valid} --unit {UNIT} --epochs {epochs} -o lstm.lm", cores=1
        )
        bits = bench.evaluate("lstm.lm", test)["bits_per_character"]
        if bits <= GOAL:
            break
    script = shlex.quote(str(Path(__file__).with_name("plain_lstm.py")))
    plain = bench.run(f"{PYTHON} -P {script} {train} {valid} {test} {UNIT} {GOAL}", cores=1)
    curve = [figure for _, figure in plain.timed(r"bits ([\d.]+)")]
    notes = f", {epochs} epochs, {bits:.3f}", f", {len(curve)} epochs, {min(curve):.3f}"
    row = faster(f"Processor time to {GOAL} bits per character", ours.cpu_seconds, plain.cpu_seconds, 2, notes)
    yield row._replace(met=row.met and bits <= GOAL)
