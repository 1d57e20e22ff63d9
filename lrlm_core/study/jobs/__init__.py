"""What each kind of job does. A job is a function of its output, and of inputs and settings that it gets by name."""
