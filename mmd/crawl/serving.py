"""A worker's end of a channel.

Lists of `Job`s come in and lists of `Outcome`s go out. An empty list says "I am alive": the first
one, "I am ready". The worker ends when the channel closes.
"""

import asyncio
import socket
import time

import httpx

from mmd.crawl.channel import Unframer, frame
from mmd.crawl.jobs import Job, WorkerSpec
from mmd.crawl.worker import Worker

_LONGEST_SILENCE = 0.05


async def serve(
    end: socket.socket, spec: WorkerSpec, transport: httpx.AsyncBaseTransport | None = None
) -> None:
    # Having freed a block this large, glibc keeps that much at hand. Otherwise it would return
    # each page's buffers to the system, and fault them in again for the next.
    bytes(2**23)
    with end:
        worker = _kind_for(spec)(spec, transport)
        server = _Server(worker)
        link, _ = await asyncio.get_running_loop().create_connection(lambda: server, sock=end.dup())
    try:
        while not server.closed.done():
            server.flush()
            await asyncio.wait([server.closed], timeout=min(1.0, spec.page_timeout / 4))
    finally:
        link.abort()
        for task in server.tasks:
            task.cancel()
        await asyncio.gather(*server.tasks, return_exceptions=True)
        await worker.aclose()


def _kind_for(spec: WorkerSpec) -> type[Worker]:
    if spec.equipment is None:
        return Worker
    from mmd.crawl.equipped import EquippedWorker

    return EquippedWorker


class _Server(asyncio.Protocol):
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        worker.tell = self._tell
        self._loop = asyncio.get_running_loop()
        self._unframer = Unframer()
        self._outbox: list[object] = []
        self._unfinished = 0
        self._flushed_at = 0.0
        self.tasks: set[asyncio.Task[None]] = set()
        self.closed = self._loop.create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._link: asyncio.Transport = transport  # type: ignore[assignment]

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set_result(None)

    def data_received(self, data: bytes) -> None:
        for jobs in self._unframer.feed(data):
            for job in jobs:
                if type(job) is not Job:
                    self._worker.hear(job)
                    continue
                self._unfinished += 1
                task = self._loop.create_task(self._run(job))
                self.tasks.add(task)
                task.add_done_callback(self.tasks.discard)

    def flush(self) -> None:
        if not self._link.is_closing():
            self._link.write(frame(self._outbox))
        self._outbox = []
        self._flushed_at = time.monotonic()

    async def _run(self, job: Job) -> None:
        try:
            outcome = await self._worker.run(job)
            self._outbox.append(outcome)
            self._unfinished -= 1
            # Batches are cheaper, but more jobs must be on their way before these run out.
            silence = time.monotonic() - self._flushed_at
            if len(self._outbox) >= self._unfinished or silence > _LONGEST_SILENCE:
                self.flush()
            elif len(self._outbox) == 1:
                self._loop.call_soon(self._flush_any)
        except BaseException:
            self._link.abort()  # The job would never be answered; a lost worker's jobs are.
            raise

    def _tell(self, message: object) -> None:
        self._outbox.append(message)
        self._loop.call_soon(self._flush_any)

    def _flush_any(self) -> None:
        if self._outbox:
            self.flush()
