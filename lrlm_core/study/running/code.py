"""The code and the libraries that a study is planned with, and which of them a job really used."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
lazy from contextlib import suppress
lazy from importlib import metadata

import xxhash

from lrlm_core._support import CYTHON_RUNTIME
from lrlm_core.errors import LrlmError
lazy from lrlm_core._support import provenance

PACKAGE = Path(__file__).resolve().parents[2]
# Those whose version can change a figure. A family adds its own, in `libraries`.
LIBRARIES = "numpy", "scipy", "sentencepiece", "regex", "icu4py", "pandas", "matplotlib"
PYTHON = "Python"  # Its Unicode tables change between minor versions.
_SOURCE_SUFFIXES = ".py", ".jinja", ".yaml", ".toml"

Code = Mapping[str, Mapping[str, Any]]  # For each module: its `files`, a digest of their `bytes`, and its `meaning`.


def _bytes_digest(names: Iterable[str]) -> str:
    return xxhash.xxh3_64_hexdigest(b"\0".join((PACKAGE / name).read_bytes() for name in names))


def snapshot() -> Code:
    """The package as it is now. A module's data and templates are the files beside it that share its name."""
    modules: dict[str, dict[str, Any]] = {}
    for file in sorted(PACKAGE.rglob("*.py*")):
        place = file.relative_to(PACKAGE)
        if file.suffix not in (".py", ".pyx") or "bundle" in place.parts:
            continue
        name = ".".join([PACKAGE.name, *place.with_suffix("").parts]).removesuffix(".__init__")
        if file.suffix == ".pyx":
            modules[name] = {"files": [], "meaning": provenance.kernel_digest(file)}
            if not provenance.is_built(file, modules[name]["meaning"]):
                raise LrlmError(f"{file} has changed since it was compiled; run `make install`, or install lrlm again")
        else:
            own = [each for each in sorted(file.parent.glob(f"{file.stem}.*")) if each.suffix in _SOURCE_SUFFIXES]
            names = [str(each.relative_to(PACKAGE)) for each in own]
            modules[name] = {"files": names, "bytes": _bytes_digest(names), "meaning": provenance.digest(own)}
    return modules


def package_digest(code: Code) -> str:
    """The same in a checkout and in a wheel."""
    return xxhash.xxh3_64_hexdigest("".join(module["meaning"] for module in code.values()).encode())


def installed_versions(libraries: Iterable[str]) -> dict[str, str]:
    """Of those that are installed."""
    versions = {PYTHON: "{}.{}".format(*sys.version_info)}
    for name in libraries:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name).partition("+")[0]  # PyTorch adds its build, as in +cpu.
    return versions


def _is_as_planned(name: str, planned: Mapping[str, Any] | None) -> bool:
    if planned is None:
        return False
    if not planned["files"]:  # A kernel.
        return name not in sys.modules or planned["meaning"] == sys.modules[name].BUILT_FROM.decode()
    if _bytes_digest(planned["files"]) == planned["bytes"]:
        return True
    return provenance.digest(PACKAGE / file for file in planned["files"]) == planned["meaning"]


def code_in_use(planned: Code, everything: bool = False) -> dict[str, str]:
    """The digest of each module that this process has loaded, less those that only run jobs. All must be as planned."""
    loaded = [name for name in sys.modules if name.startswith(f"{PACKAGE.name}.") and ".study.running" not in name]
    names = sorted(planned if everything else set(loaded) - {CYTHON_RUNTIME})
    for name in names:
        if not _is_as_planned(name, planned.get(name)):
            raise LrlmError(
                f"this job's copy of {name} differs from the one that planned the study; if the code was edited "
                "during the run, start it again, and if the job has an environment of its own, install lrlm there again"
            )
    return {name: planned[name]["meaning"] for name in names}


def versions_in_use(planned: Mapping[str, str]) -> dict[str, str]:
    """Likewise for libraries."""
    used = {name: version for name, version in planned.items() if name in sys.modules or name == PYTHON}
    for name, version in used.items():
        # Asking the module is much faster than asking the installer's records, but some count differently.
        stated = "{}.{}".format(*sys.version_info) if name == PYTHON else getattr(sys.modules[name], "__version__", "")
        if stated.partition("+")[0] != version and (found := installed_versions([name]).get(name)) != version:
            raise LrlmError(f"this job has {name} {found}, and the study was planned with {version}; start it again")
    return used
