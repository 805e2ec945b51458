"""The places where a worker can run. Each serves the far end of a channel."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from mmd.crawler.workers.spec import WorkerSpec
from mmd.processes.channel import Channel, socket_pair
from mmd.processes.spawn import can_fork, fork, spawn

if TYPE_CHECKING:
    import httpx

SERVER = "mmd.crawler.workers.server"
# Our end of a worker's channel, what to call once that is closed, and its process if it has one.
Started: TypeAlias = tuple[Channel, Callable[[], object], int | None]
Launcher: TypeAlias = Callable[[WorkerSpec], Started]


class Launchers(NamedTuple):
    local: Launcher  # For work that cannot leave this process.
    process: Launcher | None


def in_process(spec: WorkerSpec) -> Started:
    end, stop, pid = spawn(SERVER)
    (channel := Channel(end)).send(spec)
    return channel, stop, pid


def in_fork(spec: WorkerSpec) -> Started:
    if not can_fork():
        return in_process(spec)
    end, stop, pid = fork(SERVER, spec)
    return Channel(end), stop, pid


def in_thread(spec: WorkerSpec, transport: httpx.AsyncBaseTransport | None = None) -> Started:
    """On a loop of its own, so that a slow bridge function or caller times no request out."""
    from mmd.crawler.workers.server import serve
    from mmd.processes.loops import run

    near, far = socket_pair()
    thread = threading.Thread(target=run, args=[serve(far, spec, transport)], daemon=True)
    thread.start()
    return Channel(near), lambda: thread.join(1.0), None  # One that hangs is left behind.


def in_task(spec: WorkerSpec, transport: httpx.AsyncBaseTransport | None = None) -> Started:
    """On the running loop, which the caller's transport may be tied to."""
    import asyncio

    from mmd.crawler.workers.server import serve

    near, far = socket_pair()
    return Channel(near), asyncio.create_task(serve(far, spec, transport)).done, None


SPAWN = Launchers(in_thread, in_process)
FORK = Launchers(in_thread, in_fork)  # Starts sooner, but no application may be in the process.
