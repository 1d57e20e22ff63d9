"""Helpers that know nothing of language models: files, settings, threads, progress, arrays and limits."""
