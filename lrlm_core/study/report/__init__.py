"""The report: its notebook, its page, its figures' styles, its wording and its exports. Stages write its sections."""
