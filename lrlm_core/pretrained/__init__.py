"""Causal models from Hugging Face, as they are or fine-tuned."""
