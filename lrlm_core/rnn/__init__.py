"""The class-factored recurrent model and its training."""
