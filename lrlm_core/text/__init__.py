"""Reading, preparing, tokenising and splitting text."""
