"""The tables that a study can write, which are all that its report reads."""

TABLES = [
    *("corpora", "cleaning", "cross_validation", "ngram", "smoothing", "rnn", "depth", "recipes", "punctuation"),
    *("interpolation", "mixtures", "data_size", "subwords", "families", "learning_curves", "transfer"),
    *("final", "differences", "keyboard", "timings"),
]
