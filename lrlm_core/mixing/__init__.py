"""Mixtures of models, and their weights."""
