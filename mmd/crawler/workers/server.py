"""A worker's end of its channel.

Lists of jobs come in, and lists of messages go out. An empty list says that the worker is alive,
and the first one that it is ready. The worker ends when the channel closes.
"""

import asyncio
import socket
import time
from typing import cast

import httpx

from mmd.crawler.tasks import Job
from mmd.crawler.workers.pipeline import Pipeline
from mmd.crawler.workers.spec import WorkerSpec
from mmd.net.downloader import Downloader, open_downloader
from mmd.processes import loops
from mmd.processes.channel import Unframer, frame, read_one
from mmd.processes.limits import exit_if_stuck

_LONGEST_SILENCE = 0.05
_SMALLEST_BATCH = 8


def main(end: socket.socket, spec: WorkerSpec | None = None) -> None:
    """Run as a process of its own. If it was not forked, the spec is its first message."""
    loops.run(serve(end, spec or read_one(end), is_own_process=True))


async def serve(
    end: socket.socket,
    spec: WorkerSpec,
    transport: httpx.AsyncBaseTransport | None = None,
    is_own_process: bool = False,
) -> None:
    loop = asyncio.get_running_loop()
    async with open_downloader(spec.downloader, transport) as download:
        with end:
            link, server = await loop.create_connection(
                lambda: _Server(spec, download), sock=end.dup()
            )
        try:
            while not server.closed.done():
                if is_own_process:
                    exit_if_stuck(2 * spec.page_timeout + 5)
                server.flush()
                await asyncio.wait([server.closed], timeout=min(1.0, spec.page_timeout / 4))
        finally:
            link.abort()
            for task in server.tasks:
                task.cancel()
            await asyncio.gather(*server.tasks, return_exceptions=True)
            await server.pipeline.browser.aclose()


class _Server(asyncio.Protocol):
    def __init__(self, spec: WorkerSpec, download: Downloader) -> None:
        self.pipeline = Pipeline(spec, download, self._send)
        self._loop = asyncio.get_running_loop()
        self._unframer = Unframer()
        self._outbox: list[object] = []
        self._flushed_at = 0.0
        self.tasks: set[asyncio.Task[None]] = set()
        self.closed = self._loop.create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._link = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set_result(None)

    def data_received(self, data: bytes) -> None:
        for messages in self._unframer.feed(data):
            for message in messages:
                if type(message) is Job:
                    self.tasks.add(self._loop.create_task(self._run(message)))
                else:
                    self.pipeline.receive(message)

    def flush(self) -> None:
        if not self._link.is_closing():
            self._link.write(frame(self._outbox))
        self._outbox = []
        self._flushed_at = time.monotonic()

    async def _run(self, job: Job) -> None:
        try:
            self._send(await self.pipeline.run(job))
            # Batches are cheaper, but more jobs must be on their way before these run out.
            silence = time.monotonic() - self._flushed_at
            batch = max(_SMALLEST_BATCH, len(self.tasks) - 1)
            if len(self._outbox) >= batch or silence > _LONGEST_SILENCE:
                self.flush()
        except BaseException:
            self._link.abort()  # So the pool runs this job again, and does not wait for ever.
            raise
        finally:
            self.tasks.discard(asyncio.current_task())

    def _send(self, message: object) -> None:
        self._outbox.append(message)
        if len(self._outbox) == 1:
            self._loop.call_soon(self._flush_any)

    def _flush_any(self) -> None:
        if self._outbox:
            self.flush()
