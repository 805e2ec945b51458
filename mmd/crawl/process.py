"""The main function of a worker process."""

import faulthandler
import gc
import os
import signal
import socket
import sys
import traceback
from collections.abc import Coroutine
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from mmd.crawl.channel import read_one
from mmd.crawl.jobs import WorkerSpec


def main(handle: int) -> None:
    gc.disable()  # Imports make many objects and no garbage.
    import_all()
    end = socket.socket(fileno=handle)
    try:
        spec = read_one(end)
    except (EOFError, ConnectionError):
        return
    _work(end, spec)


def main_of_fork(end: socket.socket, spec: WorkerSpec) -> NoReturn:
    """Let go of all that is the coordinator's, and never return into its code."""
    try:
        gc.freeze()  # No object of its may be collected here, and close a file by its number.
        if sys.platform == "linux":
            os.setpgid(0, 0)
            os.closerange(3, end.fileno())
            os.closerange(end.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        _work(end, spec)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def _work(end: socket.socket, spec: WorkerSpec) -> None:
    from mmd.crawl import loops, serving

    _allow_many_connections()
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    loops.run(_unless_stuck(serving.serve(end, spec), 2 * spec.page_timeout + 5))


async def _unless_stuck(work: Coroutine[Any, Any, None], seconds: float) -> None:
    """The coordinator ends a stuck worker. If it was killed first, this does, even in C code."""
    import asyncio

    task = asyncio.create_task(work)
    with Path(os.devnull).open("w") as nowhere:
        while not task.done():
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            await asyncio.wait([task], timeout=1)
    task.result()


def import_all() -> None:
    """Import what a worker needs. Only for a process that runs no code but ours.

    httpx comes without its command line, and aiohttp without certificates that we never use,
    which halves the time that they take.
    """
    unused = {"httpx._main", "aiodns"} - sys.modules.keys()
    sys.modules.update(dict.fromkeys(unused))  # type: ignore[arg-type]
    before = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        import_module("aiohttp")
        import_module("httpx")
    finally:
        for name in unused:
            del sys.modules[name]
        if before is None:
            del os.environ["SSL_CERT_FILE"]
        else:
            os.environ["SSL_CERT_FILE"] = before
    import_module("mmd.crawl.serving")


def _allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        wanted = 10_240  # The most that macOS grants.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < wanted:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (hard if 0 <= hard < wanted else wanted, hard)
            )
