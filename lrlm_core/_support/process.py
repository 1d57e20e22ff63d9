"""Running a command, or a study's job, as the whole of a process."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from lrlm_core._support import memory
from lrlm_core.errors import LrlmError


def describe(error: Exception) -> str:
    return f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)


def guarded(action: Callable[[], int | None]) -> int:
    """Run an action and give its exit status. A fault that the user can mend is one line, not a traceback."""
    try:
        status = action() or 0
        if sys.stdout is not None:
            sys.stdout.flush()
        return status
    except BrokenPipeError:  # The reader has all that it wants, as with `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except (LrlmError, OSError) as error:
        message = describe(error)
    except MemoryError:
        message = "out of memory; allow the job more, or use less text or a smaller model"
    print(f"lrlm: error: {message}", file=sys.stderr)
    return 1


def as_process(action: Callable[[Sequence[str]], int | None]) -> NoReturn:
    """Run an action as the whole of this process, with the least time spent on starting and stopping."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The kernels bring their own threads.
    # PyTorch's threads spin while they wait for one another. On a busy machine, long spins make small steps crawl.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    # If standard error is closed, `print` would put messages among the results.
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115
    gc.set_threshold(200_000)
    memory.reuse_freed_blocks()
    status = guarded(lambda: action(sys.argv[1:]))
    if "triton" not in sys.modules:  # It would report its frozen objects as leaks.
        atexit.register(gc.freeze)  # The last collections would visit every object that NumPy made.
    sys.exit(status)
