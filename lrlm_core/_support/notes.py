"""Telling the user what was decided for them, on standard error or through a program's own logging."""


def tell(message: str) -> None:
    import logging  # Only now, since most commands have nothing to tell.

    logging.getLogger("lrlm_core").warning(message)
