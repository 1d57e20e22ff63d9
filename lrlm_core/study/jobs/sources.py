"""The documents behind a corpus' sources: files, members of archives, downloads and generated text."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit

import xxhash

from lrlm_core._support import limits
from lrlm_core.errors import LrlmError
from lrlm_core.text import reading
from lrlm_core.text.artificial import Language
from lrlm_core.text.reading import Document


def content_digest(path: str) -> str:
    """Of the files at a path, so that a change is noticed whatever their dates."""
    digest = xxhash.xxh3_128()
    for file in reading.find_files(path):
        limits.require_at_most(file.stat().st_size, limits.TEXT_BYTES, f"the size of {file} in bytes")
        digest.update(xxhash.xxh3_128_digest(file.read_bytes()))
    return digest.hexdigest()


def language_of(generate: Mapping[str, Any]) -> Language:
    return Language(generate["language"], generate["words"], generate["seed"])


def _members(file: Path, pattern: str) -> Iterator[tuple[str, IO[bytes]]]:
    """Members are streamed and never unpacked, so an archive cannot write anywhere."""
    if tarfile.is_tarfile(file):
        with tarfile.open(file) as tar:
            for entry in tar:
                if entry.isfile() and (entry.name == pattern or fnmatchcase(entry.name, pattern)):
                    yield entry.name, tar.extractfile(entry) or io.BytesIO()
    else:
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                if not name.endswith("/") and (name == pattern or fnmatchcase(name, pattern)):
                    yield name, archive.open(name)


def _read(file: Path, name: str, member: str | None, encoding: str) -> list[Document]:
    if member is None:
        if name.lower().endswith((".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")):
            raise LrlmError(f"{name} is an archive; say which of its files to read with `member`")
        return [reading.read_file(file, encoding, name)]
    try:
        members = [(f"{name}:{inner}", reading.read_limited(stream, inner)) for inner, stream in _members(file, member)]
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise LrlmError(f"{name} is not a whole tar or zip archive: {error}") from None
    if not members:
        raise LrlmError(f"{name} has no member {member}")
    return [reading.decode(data, inner, encoding) for inner, data in sorted(members)]


def read(source: Mapping[str, Any], encoding: str, downloads: Mapping[str, Path]) -> list[Document]:
    if source["generate"]:
        return [Document("generated text", language_of(source["generate"]).text())]
    if source["url"]:
        return _read(downloads[source["sha256"]], urlsplit(source["url"]).path, source["member"], encoding)
    if content_digest(source["path"]) != source["digest"]:
        raise LrlmError(f"{source['path']} changed after the study began; start it again")
    files = reading.find_files(source["path"])
    return [document for file in files for document in _read(file, str(file), source["member"], encoding)]
