"""Keeping a results folder to one run at a time."""

import errno
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from lrlm_core.errors import LrlmError

_NO_LOCKS = errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP  # As on Lustre without flock, and on some NFS.


def acquire(root: Path) -> BaseFileLock:
    """The system drops the lock when its holder dies. Where it has no locks, a marker file stands in."""
    root.mkdir(parents=True, exist_ok=True)
    running, marker = f"the study {root.name} is already running in this folder", root / ".running"
    lock: BaseFileLock = FileLock(root / ".lock", fallback_to_soft=False)
    try:
        lock.acquire(timeout=0)
        return lock
    except Timeout:
        raise LrlmError(running) from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    lock = SoftFileLock(marker)
    try:
        lock.acquire(timeout=0.5)  # Long enough to notice a dead holder on this machine, and to take over.
    except Timeout:
        raise LrlmError(f"{running}, or was killed. If it is not running, remove {marker}") from None
    return lock
