"""The places where a worker can run. Each serves the far end of a channel (see `serving`)."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from mmd.crawl.channel import Channel, socket_pair

if TYPE_CHECKING:
    import httpx

    from mmd.crawl.jobs import WorkerSpec

# Starts a worker; returns our end of its channel, and what to call once that is closed.
Launcher: TypeAlias = "Callable[[WorkerSpec], tuple[Channel, Callable[[], object]]]"

# Not multiprocessing, which would run the caller's script again in each worker.
_BOOTSTRAP = """\
import sys
sys.path[:] = sys.argv[2:]
from mmd.crawl.process import main
main(int(sys.argv[1]))
"""
# Or glibc returns each page's buffers to the system, and faults them in again for the next.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**23), "MALLOC_TRIM_THRESHOLD_": str(2**24)}


def in_process(spec: WorkerSpec) -> tuple[Channel, Callable[[], object]]:
    near, far = socket_pair()
    command = [sys.executable, "-c", _BOOTSTRAP, str(far.fileno()), *map(str, sys.path)]
    # In a group of its own, Ctrl-C reaches the coordinator alone. A worker ends with its channel.
    with far:
        if sys.platform == "win32":
            far.set_inheritable(True)
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": [far.fileno()]}),
                creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
            )
        else:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[far.fileno()],
                process_group=0,
                env=_KEEP_FREED_MEMORY | os.environ,
            )

    def stop() -> None:
        process.kill()
        process.wait()

    channel = Channel(near)
    channel.send(spec)
    return channel, stop


def in_thread(
    spec: WorkerSpec, transport: httpx.AsyncBaseTransport | None = None
) -> tuple[Channel, Callable[[], object]]:
    """On a loop of its own, so that a slow bridge function or caller times no request out."""
    from mmd.crawl.loops import run
    from mmd.crawl.serving import serve

    near, far = socket_pair()
    thread = threading.Thread(target=run, args=[serve(far, spec, transport)], daemon=True)
    thread.start()
    return Channel(near), lambda: thread.join(1.0)  # A thread that hangs can only be left behind.


def in_task(
    spec: WorkerSpec, transport: httpx.AsyncBaseTransport | None = None
) -> tuple[Channel, Callable[[], object]]:
    """On the running loop, which the caller's transport may be tied to."""
    import asyncio

    from mmd.crawl.serving import serve

    near, far = socket_pair()
    task = asyncio.create_task(serve(far, spec, transport))
    return Channel(near), task.done
