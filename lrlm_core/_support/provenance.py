"""Digests of lrlm's own source, so that a study can tell which results an edit makes stale.

The build runs this file on its own, so it imports nothing from the package.
"""

import hashlib
import re
from collections.abc import Iterable
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

_TRIPLE = r'"{3}(?:[^"\\]++|\\.|"(?!""))*+"{3}' + r"|'{3}(?:[^'\\]++|\\.|'(?!''))*+'{3}"
_STRING = _TRIPLE + r"""|"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'"""
# Strings are matched so that a # or a blank line within one is left alone. Cython's directives are not comments.
_COMMENT = rf"(?P<string>{_STRING})|(?=[ \t#\n])(?:[ \t]*+#(?! ?(?:cython|distutils):)[^\n]*+|\n(?=[ \t]*+[#\n]))"
_DOCSTRING = rf"(?:\A\n*|(?<=:)\n[ ]++)(?:{_TRIPLE})(?=\n)|(?P<string>{_STRING})"


def meaning(file: Path) -> str:
    """A file's text without what cannot change a result: comments, blank lines and, in Python, docstrings."""
    text = file.read_text(encoding="utf-8")
    if file.suffix in (".py", ".pyx", ".pxd"):
        text = re.sub(_COMMENT, r"\g<string>", f"\n{text}\n", flags=re.DOTALL)
    if file.suffix == ".py":  # In Cython, what looks like a docstring may be C.
        text = re.sub(_DOCSTRING, r"\g<string>", text, flags=re.DOTALL)
    return text.strip("\n")


def digest(files: Iterable[Path]) -> str:
    return hashlib.sha256("\0".join(map(meaning, files)).encode()).hexdigest()[:16]


def kernel_digest(source: Path) -> str:
    """The digest that the build compiles into a kernel: of its .pyx and the .pxd files that it cimports."""
    text = source.read_text(encoding="utf-8")
    headers = [file for file in sorted(PACKAGE.glob("*/*.pxd")) if f".{file.stem} cimport" in text]
    return digest([source, *source.parent.glob(f"{source.stem}.pxd"), *headers])


def is_built(source: Path, expected: str) -> bool:
    """Whether the compiled module beside a .pyx carries this digest."""
    compiled = source.with_suffix(EXTENSION_SUFFIXES[0])
    return compiled.exists() and expected.encode() in compiled.read_bytes()
