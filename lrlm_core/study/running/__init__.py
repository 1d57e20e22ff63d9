"""Running a study: its plan and paths, what is stale, its costs, its lock and its launcher."""
