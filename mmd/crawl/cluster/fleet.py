"""The cluster as the coordinator sees it. Dask's client lives on a thread of its own."""

import asyncio
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from mmd.crawl.channel import Channel, socket_pair
from mmd.crawl.cluster import station
from mmd.crawl.cluster.relay import relay
from mmd.crawl.jobs import WorkerSpec
from mmd.errors import CrawlStopped, MmdError, UsageError, import_extra

_CONNECT_SECONDS = 10.0
_ROLL_CALL_EVERY = 0.5
_PATIENCE = 60.0  # With no worker to use.


class Fleet:
    """Calling it starts a worker of ours on the Dask worker that has the fewest: a `Launcher`."""

    def __init__(self, address: str) -> None:
        self._dask = import_extra("distributed", "cluster")
        self._address = address
        self._edition = station.edition()
        self._threads: dict[str, int] = {}  # Of each Dask worker that is fit for use.
        self._load: Counter[str] = Counter()
        self._unreachable: dict[str, str] = {}
        self._problem: MmdError | None = None
        self._manned_at = time.monotonic()
        connected: Future[None] = Future()
        self._thread = threading.Thread(
            target=asyncio.run, args=[self._run(connected)], daemon=True
        )
        self._thread.start()
        connected.result()

    def slots(self) -> int:
        """Return how many workers the cluster has room for. Raises if the crawl cannot go on."""
        if self._problem:
            raise self._problem
        slots = sum(list(self._threads.values()))
        if slots:
            self._manned_at = time.monotonic()
        elif time.monotonic() - self._manned_at > _PATIENCE:
            why = next(iter(list(self._unreachable.values())), "has no workers")
            raise CrawlStopped(
                f"the cluster at {self._address} {why}. Nothing is lost: mend that, and run the "
                "same command to go on."
            )
        return slots

    def __call__(self, spec: WorkerSpec) -> tuple[Channel, Callable[[], object]]:
        near, far = socket_pair()
        lane = asyncio.run_coroutine_threadsafe(self._lane(far), self._loop)
        channel = Channel(near)
        channel.send(spec)
        return channel, lane.cancel

    def close(self) -> None:
        with suppress(RuntimeError):  # The loop has ended.
            self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(5.0)

    async def _run(self, connected: Future[None]) -> None:
        self._loop, self._closing = asyncio.get_running_loop(), asyncio.Event()
        try:
            self._client = await self._dask.Client(
                self._address, asynchronous=True, set_as_default=False, timeout=_CONNECT_SECONDS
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
        """Take in the workers that join. A roll call that fails changes nothing."""
        enlisting: dict[str, asyncio.Task[None]] = {}
        while True:
            if self._client.scheduler is not None:
                with suppress(OSError, TimeoutError):
                    asking = self._client.scheduler.ncores_running()
                    present = await asyncio.wait_for(asking, _CONNECT_SECONDS)
                    for worker in self._threads.keys() - present.keys():
                        del self._threads[worker]
                    enlisting = {w: task for w, task in enlisting.items() if not task.done()}
                    for worker in present.keys() - self._threads.keys() - enlisting.keys():
                        enlisting[worker] = asyncio.create_task(
                            self._enlist(worker, present[worker])
                        )
            await asyncio.sleep(_ROLL_CALL_EVERY)

    async def _enlist(self, worker: str, threads: int) -> None:
        try:
            (await self._connect(worker)).abort()
            edition = (await self._client.run(station.install, workers=[worker]))[worker]
        except OSError:
            self._unreachable[worker] = f"has a worker, {worker}, that this machine cannot reach"
            return
        except Exception as error:
            edition = f"no usable mmd ({error!r})"
        if edition == self._edition:
            self._threads[worker] = threads
            self._unreachable.pop(worker, None)
        else:
            self._problem = UsageError(
                f"the Dask worker {worker} has {edition}, and this machine has {self._edition}. "
                "Install the same on every machine."
            )

    async def _lane(self, end: socket.socket) -> None:
        with end:
            while True:
                if not self._threads:
                    await asyncio.sleep(_ROLL_CALL_EVERY / 10)
                    continue
                worker = min(self._threads, key=lambda w: self._load[w] / self._threads[w])
                self._load[worker] += 1
                try:
                    comm = await self._connect(worker)
                    await comm.write({"op": station.OPERATION})
                    return await relay(end, comm)
                except OSError:
                    pass  # It has just gone. Nothing was sent, so another will do.
                finally:
                    self._load[worker] -= 1
                    # It may be why the lane ended; it is enlisted again if it still answers.
                    self._threads.pop(worker, None)

    async def _connect(self, worker: str) -> Any:
        settings = self._client.connection_args
        return await self._dask.comm.connect(worker, timeout=_CONNECT_SECONDS, **settings)
