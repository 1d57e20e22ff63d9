"""Telling the user what was decided for them, on standard error or through a program's own logging."""

lazy import logging


def tell(message: str) -> None:
    logging.getLogger("lrlm_core").warning(message)
