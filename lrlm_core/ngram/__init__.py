"""N-gram models: counting, smoothing, pruning and ARPA files."""
