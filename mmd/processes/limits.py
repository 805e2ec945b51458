"""A process's memory, open files and time."""

import faulthandler
import mmap
import os
import sys
from functools import cache
from pathlib import Path
from typing import IO

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # See mallopt(3).


def memory_of(pid: int) -> int:
    """Return the bytes that a process holds, or 0 where the system does not say."""
    try:
        return int(Path(f"/proc/{pid}/statm").read_bytes().split()[1]) * mmap.PAGESIZE
    except (OSError, IndexError):
        return 0


def keep_freed_memory() -> None:
    """glibc would give each page's buffers back, and fault them in again: 4% of a crawl."""
    if sys.platform == "linux":
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_TRIM_THRESHOLD, 2**24)
            mallopt(_M_MMAP_THRESHOLD, 2**23)


def exit_if_stuck(seconds: float | None) -> None:
    """End this process, even inside C code, unless this is called again in time. None: never.

    A parent ends its stuck children. This is for when the parent was killed first.
    """
    if seconds is None:
        faulthandler.cancel_dump_traceback_later()
    else:
        faulthandler.dump_traceback_later(seconds, exit=True, file=_nowhere())


@cache
def _nowhere() -> IO[str]:
    return open(os.devnull, "w")  # noqa: PTH123


def allow_many_files() -> None:
    if sys.platform != "win32":
        import resource

        wanted = 10_240  # The most that macOS grants.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < wanted:
            limit = hard if 0 <= hard < wanted else wanted
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
