"""Using trained models: scores, perplexity, mixtures, intervals, prediction and rescoring."""
