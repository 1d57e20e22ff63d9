"""Text from files, pipes and iterables, or a message that says why it is not text."""

import codecs
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple
lazy import glob
lazy import gzip
lazy import zlib

import webencodings

from lrlm_core._support import limits
from lrlm_core._support.files import StrPath
from lrlm_core.errors import LrlmError

# A path ("-" is standard input), or sentences, each a string or a sequence of tokens.
Source = StrPath | Iterable[str] | Iterable[Sequence[str]]

_LEAST_MEMORY_PER_BYTE = 4  # The bytes, the text, its UTF-8 again, and its ids.
_ARPA_HEADER = re.compile(r"(?:^|[\r\n])\\data\\\s+ngram\s+1\s*=")
GIVEN = "the given text"  # The name of text that comes from a program, and not from a file.


class Document(NamedTuple):
    name: str
    text: str
    first_line: int = 1


def lines_of(text: str) -> list[str]:
    """Split at LF, CRLF and CR alone; `str.splitlines` also splits at characters that no editor counts."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def find_encoding(name: str) -> Any:
    try:
        "".encode(name)
    except LookupError:
        raise LrlmError(f"there is no encoding called {name!r}; try utf-8, utf-16 or windows-1252") from None
    return webencodings.Encoding(name, codecs.lookup(name))


def decode(data: bytes, name: str, encoding: str = "utf-8", first_line: int = 1) -> Document:
    try:
        text, _ = webencodings.decode(data, find_encoding(encoding), errors="strict")
    except UnicodeDecodeError as error:
        if b"\0" in data and not error.encoding.startswith("utf-16"):
            raise _not_text(name) from None
        line = first_line - 1 + len(lines_of(error.object[: error.start].decode(error.encoding, "replace")))
        raise LrlmError(
            f"{name}, line {line}: byte 0x{error.object[error.start]:02X} is not valid {encoding}. Give the file's "
            "encoding, such as `--encoding windows-1252`, or `encoding: windows-1252` in a study's config"
        ) from None
    if "\0" in text or text.startswith("%PDF-"):
        raise _not_text(name)
    if _ARPA_HEADER.search(text, 0, 4096):
        raise LrlmError(f"{name} is an ARPA language model, not a corpus")
    return Document(name, text, first_line)


def _not_text(name: str) -> LrlmError:
    return LrlmError(
        f"{name} is a binary file, not plain text. Save it as UTF-8 text; if it is UTF-16 with no byte-order mark, "
        "set the encoding to utf-16-le"
    )


def require_room(size: int, name: str) -> None:
    limits.require_at_most(size, limits.TEXT_BYTES, f"the size of {name} in bytes")
    limits.require_memory(size * _LEAST_MEMORY_PER_BYTE, f"reading {name}")


def _standard_input() -> IO[bytes]:
    if sys.stdin is None:
        raise LrlmError("standard input is closed; name a file to read")
    return sys.stdin.buffer


def require_unicode(text: str, name: str) -> str:
    """Python gives bytes of an argument that are not in the terminal's encoding as lone surrogates."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            raise LrlmError(
                f"{name} is not valid UTF-8; set the terminal or the program that sent it to UTF-8"
            ) from None
    return text


def read_limited(stream: IO[bytes], name: str) -> bytes:
    """All of a stream whose size is not known beforehand, such as a pipe or a compressed file."""
    chunks, size = [], 0
    while chunk := stream.read(1 << 24):
        chunks.append(chunk)
        size += len(chunk)
        require_room(size, name)
    return b"".join(chunks)


@contextmanager
def open_gzip(path: StrPath) -> Iterator[Any]:
    try:
        with gzip.open(path) as stream:
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise LrlmError(f"{path} is not a whole gzip file: {error}") from None


def read_file(path: StrPath, encoding: str = "utf-8", name: str | None = None) -> Document:
    """`name` is what the file is called in messages, and tells whether it is gzip; by default it is the path."""
    name = name or os.fspath(path)
    if name == "-":
        return decode(read_limited(_standard_input(), "standard input"), "standard input", encoding)
    if name.lower().endswith(".gz"):
        with open_gzip(path) as stream:
            return decode(read_limited(stream, name), name, encoding)
    if not Path(path).is_file():  # A pipe has no size beforehand.
        with Path(path).open("rb") as stream:
            return decode(read_limited(stream, name), name, encoding)
    require_room(Path(path).stat().st_size, name)
    return decode(Path(path).read_bytes(), name, encoding)


def find_files(path: StrPath) -> list[Path]:
    """The files that a path, a folder or a glob stands for, in a fixed order, less hidden ones."""
    given = Path(path).expanduser()
    matches = [given] if given.exists() else sorted(map(Path, glob.glob(str(given), recursive=True)))  # noqa: PTH207
    files: list[Path] = []
    visited: set[Path] = set()
    for match in matches:
        if match.is_dir():
            files += _files_in(match, visited)
        else:
            files.append(match)
    if not files:
        raise LrlmError(f"there is no file at {path}")
    by_target: dict[str, Path] = {}
    for file in files:  # A file that links also lead to is read once.
        by_target.setdefault(os.path.realpath(file), file)
    return list(by_target.values())


def _files_in(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) not in visited:
        visited.add(real)
        for entry in sorted(folder.iterdir()):
            if entry.is_dir() and not is_hidden(entry.name) and not real.is_relative_to(entry.resolve()):
                yield from _files_in(entry, visited)
            elif entry.is_file() and not is_hidden(entry.name):
                yield entry


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__MACOSX")) or name.lower() in ("thumbs.db", "desktop.ini")


def files_behind(sources: Iterable[object]) -> Iterator[StrPath]:
    """Every file that some texts or models stand for. Anything that is not a path, or is missing, gives none."""
    for source in sources:
        if isinstance(source, str | os.PathLike):
            with suppress(LrlmError):
                yield from [source] if source == "-" else find_files(source)


def read(source: Source, encoding: str = "utf-8") -> list[Document]:
    """The text of a source. An iterable is passed over once, and each of its items becomes one line."""
    if isinstance(source, str | os.PathLike):
        files: Sequence[StrPath] = [source] if source == "-" or Path(source).is_file() else find_files(source)
        if len(files) > 1:
            require_room(sum(Path(file).stat().st_size for file in files), os.fspath(source))
        return [read_file(file, encoding) for file in files]
    lines = [line if isinstance(line, str) else " ".join(line) for line in source]
    text = "\n".join([*lines, ""])
    if "\r" in text or text.count("\n") != len(lines):
        text = "".join(line.replace("\r", " ").replace("\n", " ") + "\n" for line in lines)
    return [Document(GIVEN, require_unicode(text, GIVEN).removeprefix("\ufeff"))]


def read_as_it_comes(encoding: str = "utf-8") -> Iterator[Document]:
    """Standard input in whole lines, as soon as they arrive, so that a program can wait for each answer."""
    held, line = bytearray(), 1
    while chunk := os.read(_standard_input().fileno(), 1 << 20):
        held += chunk
        limits.require_at_most(len(held), limits.TEXT_BYTES, "the size of a line of standard input in bytes")
        if b"\n" in chunk and b"\0" not in held:  # UTF-16 cannot be cut at a byte, so it waits for the end.
            cut = held.rindex(b"\n") + 1
            yield (document := decode(bytes(held[:cut]), "standard input", encoding, line))
            line += len(lines_of(document.text)) - 1
            del held[:cut]
    if held:
        yield decode(bytes(held), "standard input", encoding, line)
