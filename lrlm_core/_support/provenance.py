"""Digests of lrlm's own source, so that a study can tell which results an edit makes stale.

The build runs this file on its own, so it imports nothing from the package.
"""

import hashlib
from collections.abc import Iterable
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]


def digest(files: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for file in files:
        total.update(hashlib.sha256(file.read_bytes()).digest())
    return total.hexdigest()[:16]


def package_digest() -> str:
    """Of all the package's source, the same in a checkout and in a wheel."""
    files = (file for file in PACKAGE.rglob("*") if file.suffix in (".py", ".pyx", ".pxd"))
    return digest(sorted(file for file in files if "bundle" not in file.relative_to(PACKAGE).parts))


def kernel_digest(source: Path) -> str:
    """The digest that the build compiles into a kernel: its .pyx and the .pxd files that it cimports."""
    text = source.read_text(encoding="utf-8")
    headers = [file for file in sorted(PACKAGE.rglob("*.pxd")) if f".{file.stem} cimport" in text]
    return digest([source, *source.parent.glob(f"{source.stem}.pxd"), *headers])


def is_built(source: Path) -> bool:
    """Whether the compiled module beside a .pyx was built from its present text."""
    compiled = source.with_suffix(EXTENSION_SUFFIXES[0])
    return compiled.exists() and kernel_digest(source).encode() in compiled.read_bytes()
