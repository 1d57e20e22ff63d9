"""From saved scores to the rows of each table, one corpus at a time."""
