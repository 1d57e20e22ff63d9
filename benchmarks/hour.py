"""The best that an hour's training gives on two public benchmarks."""

from collections.abc import Iterator, Sequence

from benchmarks.measure import LRLM, Bench, Row

_FITTED = "--smoothing fitted-kneser-ney"
_HOUR = 3600


def _rows(
    bench: Bench, corpus: str, recipes: Sequence[str], measure: str, targets: Sequence[float], cores: int
) -> Iterator[Row]:
    """The first model alone, the mixture of all, and that mixture adapting."""
    train, valid, test = bench.split(corpus)
    models, mixture = [f"{corpus}-{number}.lm" for number in range(len(recipes))], f"{corpus}.lm"
    commands = [f"train {recipe} {train} -o {model}" for recipe, model in zip(recipes, models, strict=True)]
    commands.append(f"mix {' '.join(models)} -o {mixture}")
    times = [bench.run(f"{LRLM} {command} --valid {valid}", cores).seconds for command in commands]
    digits = 1 if measure == "perplexity" else 3
    alone = bench.evaluate(models[0], test)[measure]
    yield Row(f"`{corpus}`, the first network alone", f"{alone:.{digits}f} in {times[0] / 60:.0f} min", "", "")
    for label, option, target in zip(("mixed", "mixed and adapting"), ("", "--adapt"), targets, strict=True):
        own = bench.evaluate(mixture, f"{test} {option}")[measure]
        figures = f"{own:.{digits}f} in {sum(times) / 60:.0f} min", f"{alone:.{digits}f}", f"{own / alone - 1:+.1%}"
        yield Row(f"`{corpus}`, {label}", *figures, f"{target} in an hour", own <= target and sum(times) <= _HOUR)


def isolezwe(bench: Bench) -> Iterator[Row]:
    ngrams = [
        f"ngram --unit {unit} --order {order} {_FITTED}" for unit, order in (("bpe", 5), ("bpe:300", 6), ("word", 4))
    ]
    recipes = ["transformer --context document --epochs 12", *ngrams]
    return _rows(bench, "isolezwe", recipes, "bits_per_character", (1.28, 1.24), cores=2)


def ptb(bench: Bench) -> Iterator[Row]:
    recipes = [
        *(f"{network} --unit word --context document" for network in ("lstm --epochs 12", "transformer --epochs 7")),
        f"ngram {_FITTED}",
    ]
    return _rows(bench, "ptb", recipes, "perplexity", (65, 57.3), cores=1)


def run(bench: Bench) -> Iterator[Row]:
    yield from isolezwe(bench)
    yield from ptb(bench)
