"""What runs inside a Dask worker: for each connection, a worker process of ours.

In a process of its own, a page that crashes or hangs leaves the Dask worker and its tasks alone.
"""

import asyncio
from typing import Any

from mmd import __version__
from mmd.crawl.cluster.relay import relay
from mmd.crawl.launch import start_process
from mmd.repository import Repository

OPERATION = "mmd_serve"


def edition() -> str:
    """Equal on two machines only if they would extract the same records."""
    return f"mmd {__version__} (built-in wrappers {Repository().fingerprint[:8]})"


def install(dask_worker: Any) -> str:
    dask_worker.handlers[OPERATION] = _serve
    return edition()


async def _serve(comm: Any) -> Any:
    from distributed.core import Status

    end, stop = start_process()
    try:
        await relay(end, comm)
    finally:
        await asyncio.to_thread(stop)
    return Status.dont_reply
