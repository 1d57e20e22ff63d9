"""The documents behind a corpus' sources: files, members of archives, downloads and generated text."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict

from lrlm_core._support import files
from lrlm_core.errors import LrlmError
from lrlm_core.text import reading
from lrlm_core.text.reading import Document
lazy from lrlm_core.decoding.rescoring import read_table
lazy from lrlm_core.study.jobs.fetching import sha256_of
lazy from lrlm_core.text import archives
lazy from lrlm_core.text.artificial import Language


class UserFile(TypedDict):
    """A file of the user's, as it was when the study was planned."""

    path: str
    checksum: str


class PlannedSource(TypedDict):
    """One of `files`, `download` and `generate` is given."""

    files: list[UserFile]
    download: Path | None
    name: str  # Of the download.
    member: str | None
    generate: dict[str, Any] | None


@contextmanager
def as_planned(given: Sequence[UserFile]) -> Iterator[list[Path]]:
    """The files to read, which must be unchanged both before and after."""

    def check() -> None:
        for file in given:
            if files.checksum(file["path"]) != file["checksum"]:
                raise LrlmError(f"{file['path']} changed after the study began; start it again")

    check()
    yield [Path(file["path"]) for file in given]
    check()


def language_of(generate: Mapping[str, Any]) -> Language:
    return Language(generate["language"], generate["words"], generate["seed"])


def _read(file: Path, name: str, member: str | None, encoding: str) -> list[Document]:
    if member is not None:
        return [reading.decode(data, inner, encoding) for inner, data in archives.members(file, name, member)]
    if name.lower().endswith((".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")):
        raise LrlmError(f"{name} is an archive; say which of its files to read with `member`")
    return [reading.read_file(file, encoding, name)]


def read(source: PlannedSource, encoding: str) -> list[Document]:
    if source["generate"]:
        return [Document("generated text", language_of(source["generate"]).text())]
    if download := source["download"]:
        if sha256_of(download) != download.name:
            raise LrlmError(f"{download} is damaged; remove it, and the study will fetch it again")
        return _read(download, source["name"], source["member"], encoding)
    with as_planned(source["files"]) as paths:
        return [document for file in paths for document in _read(file, str(file), source["member"], encoding)]


def references(given: Sequence[UserFile]) -> dict[str, str]:
    """The words of each utterance of a speech test."""
    with as_planned(given) as paths:
        table: dict[str, str] = {}
        for path in paths:
            read_table(path, "utf-8", into=table)
        return table
