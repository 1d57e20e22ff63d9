"""Penn Treebank test perplexities beside published ones."""

from collections.abc import Iterator

from benchmarks.measure import LRLM, Bench, Row

_KATZ = "--smoothing katz --min-counts 1,1,2"
_MIKOLOV = "Mikolov (2012)"
# The command that makes each model, and the published figure with its source.
_MODELS = {
    "Good-Turing 3-gram": (f"train ngram TRAIN --order 3 {_KATZ}", 165.2, _MIKOLOV),
    "Good-Turing 5-gram": (f"train ngram TRAIN --order 5 {_KATZ}", 162.3, _MIKOLOV),
    "Kneser-Ney 3-gram": ("train ngram TRAIN --order 3", 148.3, _MIKOLOV),
    "Kneser-Ney 5-gram": ("train ngram TRAIN --order 5", 141.2, _MIKOLOV),
    "Fitted Kneser-Ney 5-gram": ("train ngram TRAIN --smoothing fitted-kneser-ney", 141.2, f"{_MIKOLOV}, unfitted"),
    "RNN, 300 units": ("train rnn TRAIN --hidden 300", 124.7, _MIKOLOV),
    "RNN and 5-gram": ("mix 3.lm 5.lm", 105.7, _MIKOLOV),
}


def run(bench: Bench) -> Iterator[Row]:
    train, valid, test = bench.split("ptb")
    for number, (label, (command, published, source)) in enumerate(_MODELS.items()):
        bench.run(f"{LRLM} {command.replace('TRAIN', train)} --valid {valid} -o {number}.lm")
        ours = bench.evaluate(f"{number}.lm", test)["perplexity"]
        yield Row(label, f"{ours:.1f}", f"{published}, {source}", f"{ours / published - 1:+z.1%}")
