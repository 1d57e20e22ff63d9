"""Putting a model to work: predicting, sampling, rescoring and the keyboard test."""
