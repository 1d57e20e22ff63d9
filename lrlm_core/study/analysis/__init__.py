"""The analysis that stages share: from saved scores to rows for each round, and from those to statistics."""
