"""Bits per character on isiZulu after short training, on two cores."""

from collections.abc import Iterator

from benchmarks.measure import LRLM, Bench, Row

UNIT = "bpe:3000"


def run(bench: Bench) -> Iterator[Row]:
    train, valid, test = bench.split("zul")

    def measure(command: str, model: str) -> tuple[float, str]:
        seconds = bench.run(f"{LRLM} {command} --valid {valid} -o {model}").seconds
        bits = bench.evaluate(model, test)["bits_per_character"]
        return bits, f"{seconds / 60:.1f} min" if seconds > 60 else f"{seconds:.0f} s"

    baseline, _ = measure(f"train ngram {train} --order 6 --unit bpe:300", "baseline.lm")
    cases = {
        "ngram": ("N-gram", "--order 6", None),
        "rnn": ("RNN, 300 units", "--hidden 300 --threads 2", None),
        "lstm": ("LSTM, 8 epochs", "--epochs 8", 1.47),
        "transformer": ("Transformer, 11 epochs", "--epochs 11", 1.43),
    }
    commands = [
        (label, f"train {name} {train} --unit {UNIT} {options}", f"{name}.lm", bar)
        for name, (label, options, bar) in cases.items()
    ]
    mixture = "Their mixture", "mix " + " ".join(f"{name}.lm" for name in cases), "mixture.lm", 1.42
    across = "With the 6-gram on 300 pieces too", f"{mixture[1]} baseline.lm", "across.lm", 1.42
    for label, command, model, bar in [*commands, mixture, across]:
        bits, time = measure(command, model)
        row = Row(label, f"{bits:.3f} in {time}", f"{baseline:.3f}", f"{bits / baseline - 1:+.1%}")
        yield row._replace(target=f"below {bar:.3f}", met=bits < bar) if bar else row
