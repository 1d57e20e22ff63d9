"""The container behind models and saved scores.

The container, which docs/formats.md describes, is a fixed prefix, a JSON header, and arrays that load by memory map.
"""

import json
import mmap
import os
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from lrlm_core._support.files import StrPath, replacing
from lrlm_core.errors import LrlmError

Header = dict[str, Any]
Arrays = dict[str, NDArray[Any]]

FORMAT_VERSION = 2  # It adds to the headers of version 1, so one reader serves both.
MAGIC = b"\x89LRLM\r\n\x00"
_PREFIX = struct.Struct("<8sIIQ")  # magic, format version, header bytes, checksum of all that follows
_ALIGNMENT = 64
_DTYPES = {"|b1", "|u1", "<i4", "<i8", "<f4", "<f8"}


def write(path: StrPath, kind: str, header: Header, arrays: Mapping[str, NDArray[Any]]) -> None:
    layout = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    encoded = json.dumps({"kind": kind, "header": header, "arrays": layout}).encode()
    pieces: list[bytes | memoryview] = [encoded]
    position = _PREFIX.size + len(encoded)
    for array in arrays.values():
        padding = -position % _ALIGNMENT
        pieces += [bytes(padding), np.ascontiguousarray(array).reshape(-1).view(np.uint8).data]
        position += padding + array.nbytes
    checksum = xxhash.xxh3_64()
    for piece in pieces:
        checksum.update(piece)
    with replacing(path) as stream:
        stream.write(_PREFIX.pack(MAGIC, FORMAT_VERSION, len(encoded), checksum.intdigest()))
        stream.writelines(pieces)


def is_container(path: StrPath) -> bool:
    if not Path(path).is_file():  # Reading from a pipe would use it up.
        return False
    with Path(path).open("rb") as stream:
        return stream.read(len(MAGIC)) == MAGIC


def map_file(path: StrPath) -> mmap.mmap:
    with Path(path).open("rb") as stream:
        if not os.fstat(stream.fileno()).st_size:
            raise LrlmError(f"{path} is empty, or is not a regular file")
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)


@contextmanager
def reading(path: StrPath, kind: str) -> Iterator[tuple[Header, Arrays]]:
    """The header and read-only arrays of a container. Contents that the block cannot use are reported as damage."""
    data = map_file(path)
    if len(data) < _PREFIX.size or data[: len(MAGIC)] != MAGIC:
        hint = ", nor an ARPA file" if kind == "model" else ""
        raise LrlmError(f"{path} is not an lrlm {kind} file{hint}")
    _, version, header_bytes, checksum = _PREFIX.unpack_from(data)
    if not 1 <= version <= FORMAT_VERSION:
        raise LrlmError(
            f"{path} has format version {version}, and this lrlm reads up to {FORMAT_VERSION}; upgrade lrlm"
        )
    if xxhash.xxh3_64_intdigest(memoryview(data)[_PREFIX.size :]) != checksum:
        raise LrlmError(f"{path} is damaged or cut short: its checksum does not match")
    try:
        position = _PREFIX.size + header_bytes
        contents = json.loads(data[_PREFIX.size : position])
        if contents["kind"] != kind:
            raise LrlmError(f"{path} holds {contents['kind']}, not a {kind}")
        arrays = {}
        for name, dtype, shape in contents["arrays"]:
            if dtype not in _DTYPES:
                raise TypeError(f"array {name} has type {dtype}")
            position += -position % _ALIGNMENT
            arrays[name] = np.ndarray(shape, dtype, buffer=data, offset=position)
            position += arrays[name].nbytes
        yield contents["header"], arrays
    except LrlmError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError) as error:
        raise LrlmError(f"{path} is damaged: {error!r}") from error


def nested(prefix: str, arrays: Arrays) -> Arrays:
    """Name a part's arrays within a larger container; `part` is the inverse."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(f"{prefix}/"): array for name, array in arrays.items() if name.startswith(f"{prefix}/")}
