"""What a results folder knows of itself: a receipt for each job, with what it wrote and from what.

Staleness and ownership are both read from here. A file that no receipt lists with its present checksum is the user's.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
lazy import shutil

import xxhash

from lrlm_core._support import files
from lrlm_core.study.running import paths
from lrlm_core.study.running.saved_plan import Job


class Written(NamedTuple):
    checksum: str
    size: int
    modified: int  # In nanoseconds. While this and the size stand, the file is not read again.

    @classmethod
    def of(cls, file: Path) -> Written:
        status = file.stat()
        return cls(files.checksum(file), status.st_size, status.st_mtime_ns)


class Receipt(NamedTuple):
    job: str  # Its signature.
    inputs: str  # A digest of the files that it read.
    code: dict[str, str]  # A digest of each module that it loaded.
    versions: dict[str, str]  # Of each library that it loaded.
    files: dict[str, Written]


class Ledger:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._receipts: dict[str, Receipt | None] = {}

    def _place(self, output: str) -> Path:
        return Path(f"{self.root}/{paths.LEDGER}/{output}.json")

    def receipt(self, output: str) -> Receipt | None:
        if output not in self._receipts:
            try:
                saved = json.loads(self._place(output).read_bytes())
                written = {name: Written(*entry) for name, entry in saved["files"].items()}
                self._receipts[output] = Receipt(**saved | {"files": written})
            except FileNotFoundError, ValueError, TypeError, LookupError:  # A damaged receipt vouches for nothing.
                self._receipts[output] = None
        return self._receipts[output]

    def outputs_on_show(self) -> Iterator[str]:
        folder = self.root / paths.LEDGER
        for entry in folder.glob("*"):
            if paths.is_on_show(entry.name):
                for file in entry.rglob("*.json") if entry.is_dir() else [entry]:
                    yield str(file.relative_to(folder)).removesuffix(".json")

    def digest_of(self, inputs: Iterable[str]) -> str:
        receipts = filter(None, map(self.receipt, inputs))
        checksums = (written.checksum for receipt in receipts for written in receipt.files.values())
        return xxhash.xxh3_64_hexdigest("".join(checksums).encode())

    def is_unchanged(self, name: str, written: Written) -> bool:
        file = self.root / name
        if not file.is_file() or (status := file.stat()).st_size != written.size:
            return False
        return status.st_mtime_ns == written.modified or files.checksum(file) == written.checksum

    def is_current(self, job: Job, code: Mapping[str, str], versions: Mapping[str, str], is_read: bool) -> bool:
        """Whether doing a job again would give what is there. An edited file stands, unless another job reads it."""
        receipt = self.receipt(job.output)
        return (
            receipt is not None
            and receipt.job == job.signature
            and receipt.inputs == self.digest_of(job.inputs)
            and receipt.code.items() <= code.items()
            and receipt.versions.items() <= versions.items()
            and all(
                self.is_unchanged(name, written) if is_read else (self.root / name).is_file()
                for name, written in receipt.files.items()
            )
        )

    def deliver(self, output: str, receipt: Receipt, staged: Mapping[str, Path], started: str) -> None:
        """Put a job's files in place. The receipt comes first, so that a kill leaves no file without an owner."""
        if paths.is_on_show(output):
            self.withdraw(output, started)
            for name in staged:
                self.set_aside(name, started)
        self._place(output).parent.mkdir(parents=True, exist_ok=True)
        files.write_text(self._place(output), json.dumps(receipt._asdict()))
        for name, file in staged.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            file.replace(self.root / name)

    def withdraw(self, output: str, started: str) -> None:
        """Take a job's files off show: remove those that are as it wrote them, and set the edited ones aside."""
        receipt = self.receipt(output)
        for name, written in receipt.files.items() if receipt else ():
            if Path(name).is_absolute() or ".." in Path(name).parts:  # No job writes there.
                continue
            if self.is_unchanged(name, written):
                (self.root / name).unlink()
            self.set_aside(name, started)
            self._remove_empty_folders(name)
        self.set_aside(output, started)
        self._place(output).unlink(missing_ok=True)
        self._receipts[output] = None

    def set_aside(self, name: str, started: str) -> None:
        """Move a file that is not the study's, if there is one, out of a place that the study needs."""
        if os.path.lexists(self.root / name):
            target = self.root / paths.SET_ASIDE / started / name
            while os.path.lexists(target):
                target = target.with_stem(f"{target.stem}-again")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.root / name, target)
            self._remove_empty_folders(name)

    def _remove_empty_folders(self, name: str) -> None:
        """Below the top ones, in which other jobs may be about to write."""
        for folder in Path(name).parents[:-2]:
            try:
                (self.root / folder).rmdir()
            except OSError:
                return
