"""Files inside tar and zip archives. They are streamed and never unpacked, so an archive cannot write anywhere."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO

from lrlm_core.errors import LrlmError
from lrlm_core.text import reading


def _matches(name: str, pattern: str) -> bool:
    """A glob leaves out hidden files, such as the __MACOSX folder that a Mac adds to a zip."""
    parts = [part for part in PurePosixPath(name).parts if part != ".."]
    return name == pattern or (fnmatchcase(name, pattern) and not any(map(reading.is_hidden, parts)))


def _streams(file: Path, pattern: str) -> Iterator[tuple[str, IO[bytes]]]:
    if tarfile.is_tarfile(file):
        with tarfile.open(file) as tar:
            for entry in tar:
                if entry.isfile() and _matches(entry.name, pattern):
                    yield entry.name, tar.extractfile(entry) or io.BytesIO()
    else:
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                if not name.endswith("/") and _matches(name, pattern):
                    yield name, archive.open(name)


def members(file: Path, name: str, pattern: str) -> list[tuple[str, bytes]]:
    """The name and contents of each member that is `pattern` or matches it. `name` is the archive's, in messages."""
    try:
        found = [(f"{name}:{inner}", reading.read_limited(stream, inner)) for inner, stream in _streams(file, pattern)]
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise LrlmError(f"{name} is not a whole tar or zip archive: {error}") from None
    if not found:
        raise LrlmError(f"{name} has no member {pattern}")
    return sorted(found)
