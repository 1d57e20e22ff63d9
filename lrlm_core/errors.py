"""The one exception that lrlm raises for faults that its user can mend."""


class LrlmError(ValueError):
    """Bad input or an impossible request. The message names the cause and, where there is one, the remedy."""
