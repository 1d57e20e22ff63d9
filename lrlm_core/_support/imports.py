"""Naming a class or a function as `module:name`, so that its module is imported only when it is needed."""

from importlib import import_module
from typing import Any


def resolve(address: str) -> Any:
    module, _, name = address.partition(":")
    return getattr(import_module(module), name)


def address_of(named: Any) -> str:
    return f"{named.__module__}:{named.__name__}"
