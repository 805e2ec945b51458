"""The main function of a worker process."""

import faulthandler
import gc
import os
import socket
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import Any


def main(handle: int) -> None:
    gc.disable()  # Imports make many objects and no garbage.
    import_network_lean()
    from mmd.crawl import channel, loops, serving

    _allow_many_connections()
    end = socket.socket(fileno=handle)
    try:
        spec = channel.read_one(end)
    except (EOFError, ConnectionError):
        return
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


def import_network_lean() -> None:
    """Import httpx without its command line, and aiohttp without certificates that we never use.

    That halves the time that they take. It is only for a process that runs no code but ours.
    """
    for unused in ("httpx._main", "aiodns"):
        sys.modules.setdefault(unused, None)  # type: ignore[arg-type]
    before = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        import aiohttp  # noqa: F401
    finally:
        if before is None:
            del os.environ["SSL_CERT_FILE"]
        else:
            os.environ["SSL_CERT_FILE"] = before


def _allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        wanted = 10_240  # The most that macOS grants.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < wanted:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (hard if 0 <= hard < wanted else wanted, hard)
            )
