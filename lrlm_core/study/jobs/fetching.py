"""Getting a corpus by its checksum, from a mirror or from its address."""

import hashlib
import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

lazy import pooch

from lrlm_core._support import files
from lrlm_core.errors import LrlmError

_TIMEOUT_SECONDS = 60
_RETRIES = 5
_BUSY = 429, 500, 502, 503, 504


def sha256_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _in_mirror(mirror: Path, url: str, sha256: str) -> Path | None:
    if not mirror.is_dir():
        raise LrlmError(f"the mirror {mirror} is not a folder")
    files = sorted(filter(Path.is_file, mirror.rglob("*")), key=lambda file: (not url.endswith(file.name), file))
    return next((file for file in files if sha256_of(file) == sha256), None)


def _patiently(request: Callable[[], str]) -> str:
    """Ask a busy server again, after the time that it names or a growing one."""
    for attempt in range(_RETRIES):
        try:
            return request()
        except OSError as error:
            response: Any = getattr(error, "response", None)
            if getattr(response, "status_code", None) not in _BUSY:
                raise
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked) if asked.isdecimal() else 2**attempt, _TIMEOUT_SECONDS))
    return request()


def _download(url: str, sha256: str, folder: str) -> Path:
    pooch.get_logger().setLevel("WARNING")
    downloader = (pooch.FTPDownloader if url.startswith("ftp:") else pooch.HTTPDownloader)(timeout=_TIMEOUT_SECONDS)
    try:
        retrieve = partial(pooch.retrieve, url, f"sha256:{sha256}", "download", folder, downloader=downloader)
        return Path(_patiently(retrieve))
    except OSError as error:
        raise LrlmError(
            f"could not download {url} ({error}). Try again with a network, or download it elsewhere, put it in a "
            "folder, and add `--config mirror=FOLDER`"
        ) from None
    except ValueError as error:
        raise LrlmError(f"{url} does not have the checksum that the config gives: {error}") from None


def fetch(output: Path, url: str, sha256: str, mirror: str | None) -> None:
    with TemporaryDirectory() as folder:
        file = (_in_mirror(Path(mirror).expanduser(), url, sha256) if mirror else None) or _download(
            url, sha256, folder
        )
        with file.open("rb") as source, files.replacing(output) as target:
            shutil.copyfileobj(source, target)
