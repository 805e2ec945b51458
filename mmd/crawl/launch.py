"""The places where a worker can run. Each serves the far end of a channel (see `serving`)."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from mmd.crawl.channel import Channel, socket_pair

if TYPE_CHECKING:
    import httpx

    from mmd.crawl.jobs import WorkerSpec

# Our end of a worker's channel, and what to call once that is closed.
Started: TypeAlias = tuple[Channel, Callable[[], object]]
Launcher: TypeAlias = "Callable[[WorkerSpec], Started]"


class Launchers(NamedTuple):
    local: Launcher  # For a small crawl, and for work that cannot leave this process.
    apart: Launcher | None


# Not multiprocessing, which would run the caller's script again in each worker.
_BOOTSTRAP = """\
import sys
sys.path[:] = sys.argv[2:]
from mmd.crawl.process import main
main(int(sys.argv[1]))
"""


def in_process(spec: WorkerSpec) -> Started:
    near, stop = start_process()
    channel = Channel(near)
    channel.send(spec)
    return channel, stop


def start_process() -> tuple[socket.socket, Callable[[], object]]:
    """The process waits to be sent its `WorkerSpec`."""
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
            )

    def stop() -> None:
        process.kill()
        process.wait()

    return near, stop


def _in_fork(spec: WorkerSpec) -> Started:
    """Spares each worker the imports and the loading of wrappers, worth hundreds of pages."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return in_process(spec)
    from mmd.crawl import process

    process.import_all()
    near, far = socket_pair()
    with far:
        pid = os.fork()
        if pid == 0:
            process.main_of_fork(far, spec)

    def stop() -> None:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

    return Channel(near), stop


def in_thread(spec: WorkerSpec, transport: httpx.AsyncBaseTransport | None = None) -> Started:
    """On a loop of its own, so that a slow bridge function or caller times no request out."""
    from mmd.crawl.loops import run
    from mmd.crawl.serving import serve

    near, far = socket_pair()
    thread = threading.Thread(target=run, args=[serve(far, spec, transport)], daemon=True)
    thread.start()
    return Channel(near), lambda: thread.join(1.0)  # A thread that hangs can only be left behind.


def in_task(spec: WorkerSpec, transport: httpx.AsyncBaseTransport | None = None) -> Started:
    """On the running loop, which the caller's transport may be tied to."""
    import asyncio

    from mmd.crawl.serving import serve

    near, far = socket_pair()
    task = asyncio.create_task(serve(far, spec, transport))
    return Channel(near), task.done


def _in_lean_thread(spec: WorkerSpec) -> Started:
    from mmd.crawl import process

    process.import_all()
    return in_thread(spec)


BESIDE_APPLICATION = Launchers(in_thread, in_process)
# These start sooner, but take liberties with the process: no one else's code may run in it.
OURS_ALONE = Launchers(_in_lean_thread, _in_fork)
