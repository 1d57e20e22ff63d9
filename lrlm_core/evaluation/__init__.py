"""Measuring models: scores, intervals, comparisons and error rates."""
