"""The study: its config, its plan of jobs, what each job does, and the report."""
