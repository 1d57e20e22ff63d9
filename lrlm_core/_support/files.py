"""Files that are written whole or not at all, and never over an input."""

import errno
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import xxhash

from lrlm_core.errors import LrlmError

StrPath = str | os.PathLike[str]


def descriptor_of(path: StrPath) -> int | None:
    """The open stream that a name such as - or /dev/stdout stands for. It may lead to a file that is being added to."""
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", name := os.fspath(path))
    return int(numbered[1]) if numbered else {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}.get(name)


def check_writable(path: StrPath) -> None:
    """Fail now, and not after an hour of training, if nothing can be saved at `path`."""
    if (descriptor := descriptor_of(path)) is not None:
        if descriptor == 1 and sys.stdout is None:
            raise LrlmError("standard output is closed")
        return
    target = Path(path)
    if target.is_dir():
        raise LrlmError(f"{path} is a folder; name a file to write")
    if not target.exists() and not os.access(target.parent, os.W_OK):
        raise LrlmError(f"cannot write {path}: the folder {target.parent} is missing or read-only")
    if target.is_file() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise LrlmError(f"{path} is read-only; choose another name, or remove it")


def _identity(file: StrPath | int) -> tuple[int, int] | None:
    """Of a regular file, however it is named or linked."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def keep_apart(outputs: Sequence[StrPath], inputs: Iterable[StrPath]) -> None:
    """Refuse an output that cannot be written, or that is an input or another output. An input - is standard input."""
    for output in outputs:
        check_writable(output)
    if len({Path(output).resolve() for output in outputs}) < len(outputs):
        raise LrlmError(f"two outputs would be written to {outputs[0]}; choose another name for one")
    taken = {_identity(output if (number := descriptor_of(output)) is None else number) for output in outputs} - {None}
    for file in inputs if taken else ():
        if _identity(0 if file == "-" else file) in taken:
            name = "the file on standard input" if file == "-" else file
            raise LrlmError(f"the output would replace {name}, which is an input; choose another name")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is complete."""
    check_writable(path)
    descriptor = descriptor_of(path)
    if descriptor is not None or (Path(path).exists() and not Path(path).is_file()):  # These must not be renamed over.
        # The buffer repeats a short write, which an unbuffered sys.stdout would pass over in silence.
        with open(path if descriptor is None else descriptor, "wb", closefd=descriptor is None) as stream:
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
        stream.write(text.encode(errors="surrogateescape"))  # A file's name need not be UTF-8.


def checksum(path: StrPath) -> str:
    """Of a file's contents, to notice a change whatever the file's date."""
    digest = xxhash.xxh3_64()
    with Path(path).open("rb") as stream:
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()
