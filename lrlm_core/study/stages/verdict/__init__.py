"""The stage `verdict`. `stage.py` declares it; its jobs have a file of their own, to start quickly."""
