"""Files that are written whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import xxhash

from lrlm_core.errors import LrlmError

StrPath = str | os.PathLike[str]


def check_writable(path: StrPath) -> None:
    """Fail now, and not after an hour of training, if nothing can be saved at `path`."""
    target = Path(path)
    if target.is_dir():
        raise LrlmError(f"{path} is a folder; name a file to write")
    if not target.exists() and not os.access(target.parent, os.W_OK):
        raise LrlmError(f"cannot write {path}: the folder {target.parent} is missing or read-only")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is complete."""
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():  # A pipe or a device, which must not be renamed over.
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as stream:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield stream
        partial.replace(target)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise LrlmError(f"cannot write {path}: {error.strerror}; free some space and try again") from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())


def checksum(path: StrPath) -> str:
    """Of a file's contents, to notice a change whatever the file's date."""
    digest = xxhash.xxh3_64()
    with Path(path).open("rb") as stream:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()
