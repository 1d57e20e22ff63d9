"""The stage `choose`. `stage.py` declares it; its jobs have files of their own, to start quickly."""
