"""Finding the files that a config names, and tying each to its contents as the study is planned."""

from pathlib import Path

from lrlm_core._support import files, limits
from lrlm_core.errors import LrlmError
from lrlm_core.study.jobs.sources import UserFile
from lrlm_core.study.running import paths
from lrlm_core.text import reading


def _tied(file: Path) -> UserFile:
    limits.require_at_most(file.stat().st_size, limits.TEXT_BYTES, f"the size of {file} in bytes")
    return UserFile(path=str(file), checksum=files.checksum(file))


def _refuse_inside(path: str, root: Path) -> Path:
    given = Path(path).expanduser().resolve()
    if given.is_relative_to(root.resolve()):
        raise LrlmError(f"{path} is inside {root}, where the study writes; move it, or give the study another name")
    return given


def one_file(path: str, root: Path) -> UserFile:
    _refuse_inside(path, root)
    if not Path(path).expanduser().is_file():
        raise LrlmError(f"there is no file at {path}")
    return _tied(Path(path).expanduser())


def find_corpus(path: str, root: Path | None = None) -> list[Path]:
    """A corpus' files. A folder or a glob may also take in configs and studies' results, which are left out."""
    given, found = Path(path).expanduser().resolve(), reading.find_files(path)
    if given.is_file():
        return found
    marks = [*paths.RESULTS.glob(f"*/{paths.LOGS}"), *paths.SUMMARIES.glob(f"*/{paths.RECORD}")]
    studies = [folder.resolve() for folder in (*(mark.parent for mark in marks), *([root] if root else []))]
    studies = [folder for folder in studies if not given.is_relative_to(folder)]
    kept = [
        file
        for file in found
        if file.suffix not in (".yaml", ".yml") and not (studies and any(map(file.resolve().is_relative_to, studies)))
    ]
    if not kept:
        raise LrlmError(f"there is no text at {path}, only configs and results")
    return kept


def corpus_files(path: str, root: Path) -> list[UserFile]:
    _refuse_inside(path, root)
    return list(map(_tied, find_corpus(path, root)))
