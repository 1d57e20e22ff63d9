"""Which of lrlm's source files a job depends on, so that an edit redoes those jobs and no others."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from lrlm_core._support import provenance
from lrlm_core.errors import LrlmError

_IMPORT = re.compile(r"^[ \t]*from (lrlm_core[\w.]*) c?import (\([^)]*\)|.*)", re.MULTILINE)


def files_of(module: str) -> list[Path]:
    stem = provenance.PACKAGE.joinpath(*module.split(".")[1:])
    if stem == provenance.PACKAGE:  # It only names the public interface.
        return []
    candidates = [stem / "__init__.py", *(stem.with_suffix(suffix) for suffix in (".py", ".pyx", ".pxd"))]
    return [file for file in candidates if file.is_file()]


def imports_of(file: Path) -> Iterator[str]:
    """What a file imports from the package, within functions too. Names that are not modules have no files."""
    for module, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        yield module
        if provenance.PACKAGE.joinpath(*module.split(".")[1:]).is_dir():
            yield from (f"{module}.{name}" for name in re.findall(r"\w+", names))


def closure(script: Path, modules: Iterable[str]) -> list[Path]:
    names = [*modules, *imports_of(script)]
    files: set[Path] = set()
    while names:
        for file in set(files_of(names.pop())) - files:
            files.add(file)
            names += imports_of(file)
    return sorted(files)


@cache
def digest(script: Path, modules: tuple[str, ...]) -> str:
    """Of an adapter script, of `modules`, which it loads by name, and of all that they import."""
    files = closure(script, modules)
    require_built(files)
    templates = (template for file in files for template in sorted(file.parent.glob(f"{file.stem}.*.jinja")))
    return provenance.digest([script, *files, *templates])


def require_built(files: Iterable[Path] | None = None) -> None:
    for file in provenance.PACKAGE.rglob("*.pyx") if files is None else files:
        if file.suffix == ".pyx" and not provenance.is_built(file):
            raise LrlmError(f"{file} has changed since it was compiled; run `make install`, or install lrlm again")
