"""`--cluster`: the same worker processes, each started by an actor on a Dask worker.

    engine ⇄ channel ⇄ relay ⇄ actor's calls ⇄ `RemoteProcess` ⇄ channel ⇄ worker process

Dask finds the machines and carries the bytes. Pages are not Dask tasks, since the crawl's own
scheduler must decide when each request starts.
"""

import asyncio
import socket
import threading
import time
import weakref
from collections import Counter
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

from mmd import __version__
from mmd.crawler.workers.launchers import SERVER, Launcher, Started
from mmd.crawler.workers.spec import WorkerSpec
from mmd.errors import CrawlStopped, UsageError, import_extra
from mmd.processes.channel import Channel, socket_pair
from mmd.processes.spawn import spawn
from mmd.repository import Repository

_CONNECT_SECONDS = 10.0
_POLL_SECONDS = 0.5
_NOTICE_AFTER, _STOP_AFTER = 5.0, 60.0  # Seconds with no worker to use.
_CHUNK = 2**20


def version() -> str:
    """Equal on two machines only if they would extract the same records."""
    return f"mmd {__version__} (built-in wrappers {Repository().fingerprint[:8]})"


class RemoteProcess:
    """The actor. Its process ends when Dask drops it, as Dask does when its client has gone."""

    def __init__(self) -> None:
        self._end, stop, _ = spawn(SERVER)
        self._end.setblocking(False)
        weakref.finalize(self, stop)
        weakref.finalize(self, self._end.close)

    async def write(self, data: bytes) -> None:
        await asyncio.get_running_loop().sock_sendall(self._end, data)

    async def read(self) -> bytes:
        """A worker says that it is alive each second. Empty: it has ended."""
        return await asyncio.get_running_loop().sock_recv(self._end, _CHUNK)


class DaskScaler:
    """One worker of ours for each thread of the cluster. Dask's client has a thread of its own."""

    enough_pages = 1

    def __init__(self, address: str, most: int, notice: Callable[[str], None]) -> None:
        self._dask = import_extra("distributed", "cluster")
        self._address, self._most, self._notice = address, most, notice
        self.most_browsers = most
        self._version = version()
        self._threads: dict[str, int] = {}  # Of each Dask worker that is fit for use.
        self._load: Counter[str] = Counter()
        self._why_none = "has no workers"
        self._problem: UsageError | None = None
        self._usable_at, self._has_noticed = time.monotonic(), False
        self.isolated: Launcher = self._launch
        connected: Future[None] = Future()
        self._thread = threading.Thread(
            target=asyncio.run, args=[self._run(connected)], daemon=True
        )
        self._thread.start()
        connected.result()

    def wanted(self, pending: int, hosts: int, *, had_crash: bool) -> tuple[Launcher, int]:
        if self._problem:
            raise self._problem
        if slots := sum(list(self._threads.values())):
            self._usable_at, self._has_noticed = time.monotonic(), False
        elif (waited := time.monotonic() - self._usable_at) > _STOP_AFTER:
            raise CrawlStopped(
                f"the cluster at {self._address} {self._why_none}. Nothing is lost: mend that, "
                "and run the same command to go on."
            )
        elif waited > _NOTICE_AFTER and not self._has_noticed:
            self._has_noticed = True
            self._notice("waiting for the cluster to have a worker that this machine can reach")
        return self._launch, max(1, min(slots, self._most))

    def close(self) -> None:
        with suppress(RuntimeError):  # The loop has ended.
            self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(5.0)

    def _launch(self, spec: WorkerSpec) -> Started:
        near, far = socket_pair()
        relaying = asyncio.run_coroutine_threadsafe(self._relay(far), self._loop)
        (channel := Channel(near)).send(spec)
        return channel, relaying.cancel, None

    async def _run(self, connected: Future[None]) -> None:
        self._loop, self._closing = asyncio.get_running_loop(), asyncio.Event()
        settings = {"asynchronous": True, "set_as_default": False, "direct_to_workers": True}
        try:
            self._client = await self._dask.Client(
                self._address, timeout=_CONNECT_SECONDS, **settings
            )
        except Exception as error:
            problem = f"no Dask scheduler answers at {self._address}: {error}"
            return connected.set_exception(UsageError(problem))
        connected.set_result(None)
        watching = asyncio.create_task(self._watch())
        await self._closing.wait()
        watching.cancel()
        with suppress(Exception):
            await asyncio.wait_for(self._client.close(), 3.0)
        return None

    async def _watch(self) -> None:
        """Keep the list of usable Dask workers current. A poll that fails changes nothing."""
        while True:
            with suppress(Exception):
                present = await asyncio.wait_for(self._client.nthreads(), _CONNECT_SECONDS)
                self._threads = {w: n for w, n in present.items() if w in self._threads}
                if new := list(present.keys() - self._threads.keys()):
                    asking = self._client.run(version, workers=new, on_error="return")
                    for worker, found in (await asyncio.wait_for(asking, 60)).items():
                        self._admit(worker, present[worker], found)
            await asyncio.sleep(_POLL_SECONDS)

    def _admit(self, worker: str, threads: int, found: object) -> None:
        if found == self._version:
            self._threads[worker] = threads
        elif not isinstance(found, OSError):  # It has just gone.
            found = found if isinstance(found, str) else f"no usable mmd ({found!r})"
            self._problem = UsageError(
                f"the Dask worker {worker} has {found}, and this machine has {self._version}. "
                "Install the same on every machine."
            )

    async def _relay(self, end: socket.socket) -> None:
        """Carry a channel's bytes both ways, until either side has closed."""
        reader, writer = await asyncio.open_connection(sock=end, limit=_CHUNK)

        async def outward() -> None:
            while data := await reader.read(_CHUNK):
                await actor.write(data)

        async def inward() -> None:
            while data := await actor.read():
                writer.write(data)
                await writer.drain()

        with closing(writer), self._client.as_current():
            async with self._actor() as actor:
                directions = [asyncio.create_task(outward()), asyncio.create_task(inward())]
                try:
                    await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    for direction in directions:
                        direction.cancel()
                    await asyncio.gather(*directions, return_exceptions=True)

    @asynccontextmanager
    async def _actor(self) -> AsyncIterator[Any]:
        """Start one on the least busy Dask worker that answers."""
        while True:
            while not self._threads:
                await asyncio.sleep(_POLL_SECONDS / 10)
            worker = min(self._threads, key=lambda w: self._load[w] / self._threads[w])
            self._load[worker] += 1
            started = self._client.submit(RemoteProcess, actor=True, workers=[worker], pure=False)
            try:
                try:
                    async with asyncio.timeout(_CONNECT_SECONDS):
                        await (actor := await started).write(b"")
                except OSError:
                    self._why_none = f"has a worker, {worker}, that is busy or out of reach"
                    continue
                yield actor
                return
            finally:
                self._load[worker] -= 1
                self._threads.pop(worker, None)  # It comes back with the next poll if it is alive.
                with suppress(Exception):
                    await started.cancel()
