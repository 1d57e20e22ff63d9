"""The report: findings, tables and figures, all computed from a study's tables."""
