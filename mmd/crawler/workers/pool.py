"""The workers, as the engine sees them: jobs go in, messages come out, and some jobs are lost."""

import selectors
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from mmd.crawler.tasks import Job, JobDone
from mmd.crawler.workers.launchers import Launcher
from mmd.crawler.workers.spec import WorkerSpec
from mmd.errors import Cause, CrawlStopped, PageError
from mmd.net.options import MAX_BYTES
from mmd.processes.limits import memory_of

_START_SECONDS = 120.0
_MAX_FAILED_STARTS = 3
_MAX_MEMORY = 1.3e9  # Of one worker, with the default limit on a body.
_CHECK_MEMORY_EVERY = 0.05
_AFFINITY = 2  # How many more jobs a worker may have, and still be given a host that it knows.

# A worker's message, and the function that sends that worker an answer.
Received: TypeAlias = tuple[object, Callable[[object], None]]


class Lost(NamedTuple):
    number: int
    error: PageError | None  # Set if this job is what brought the worker down.


class _WorkerHandle:
    def __init__(self, launcher: Launcher, spec: WorkerSpec) -> None:
        self.launcher = launcher
        self.channel, self.stop, self.pid = launcher(spec)
        self.ready = False  # Jobs wait until it is, or a host's requests would bunch up.
        self.jobs: set[int] = set()
        self.outbox: list[object] = []
        self.heard_at = time.monotonic()

    def assign(self, job: Job) -> None:
        if not self.jobs:
            self.heard_at = time.monotonic()
        self.jobs.add(job.number)
        self.outbox.append(job)


class Pool:
    """A suspect, of which there is one at a time, runs in a worker that `isolated` starts."""

    def __init__(self, spec: WorkerSpec, isolated: Launcher, most_browsers: int) -> None:
        self._spec = spec
        self._isolated, self._most_browsers = isolated, most_browsers
        self._selector = selectors.DefaultSelector()
        self._workers: list[_WorkerHandle] = []
        self._launcher: Launcher | None = None
        self._quarantine: _WorkerHandle | None = None
        self._suspect: Job | None = None  # It waits for that worker to be ready.
        self._failed_starts = 0
        self._memory_checked_at = 0.0
        self._max_memory = _MAX_MEMORY * max(1, spec.downloader.max_bytes / MAX_BYTES)
        self.ready: list[_WorkerHandle] = []  # Those that take ordinary jobs.

    def resize(self, launcher: Launcher, size: int) -> None:
        """Have at least `size` workers of this kind. Once one is up, other kinds get no jobs."""
        self._launcher = launcher
        present = sum(w.launcher == launcher and w is not self._quarantine for w in self._workers)
        for _ in range(size - present):
            self._start(launcher)

    def submit(self, job: Job, preferred: object, *, suspect: bool) -> object:
        """Queue a job for `send`. Return what to give as `preferred` for the same host's next."""
        if suspect:
            self._suspect = job
            return preferred
        able = self.ready[: self._most_browsers] if job.prepared.render else self.ready
        worker = min(able, key=lambda w: len(w.jobs) - _AFFINITY * (w is preferred))
        worker.assign(job)
        return worker

    def send(self) -> None:
        if self._suspect:
            self._quarantine = self._quarantine or self._start(self._isolated)
            if self._quarantine.ready:
                self._quarantine.assign(self._suspect)
                self._suspect = None
        for worker in self._workers:
            if worker.outbox:
                worker.channel.send(worker.outbox)
                worker.outbox.clear()
            elif worker.channel.unsent:
                worker.channel.flush()

    @property
    def sockets(self) -> list[int]:
        return [worker.channel.socket.fileno() for worker in self._workers]

    @property
    def poll_timeout(self) -> float:
        """The longest that the caller may wait before it calls `send` and `receive` again."""
        return 0.002 if any(worker.channel.unsent for worker in self._workers) else 0.1

    def receive(self, timeout: float) -> Iterator[Received]:
        events = self._selector.select(timeout) if self._workers else []
        now = time.monotonic()
        for key, _ in events:
            worker: _WorkerHandle = key.data
            try:
                batches = worker.channel.receive()
            except EOFError:
                yield from self._lose(worker)
                continue
            worker.heard_at = now
            if batches and not worker.ready:
                self._mark_ready(worker)
            for message in (message for batch in batches for message in batch):
                if type(message) is JobDone:
                    worker.jobs.remove(message.number)
                yield message, worker.outbox.append
        if checks_memory := now - self._memory_checked_at > _CHECK_MEMORY_EVERY:
            self._memory_checked_at = now
        for worker in list(self._workers):
            limit = self._spec.page_timeout if worker.ready else _START_SECONDS
            if (worker.jobs or not worker.ready) and now - worker.heard_at > limit:
                problem = f"extracting this page took more than {limit:g} s"
                yield from self._lose(worker, PageError(Cause.HUNG, problem))
            elif (
                checks_memory
                and worker.jobs
                and worker.pid
                and memory_of(worker.pid) > self._max_memory
            ):
                problem = (
                    f"reading this page takes more than {self._max_memory / 1e9:.1f} GB of memory"
                )
                yield from self._lose(worker, PageError(Cause.TOO_LARGE, problem))

    def close(self) -> None:
        for worker in self._workers:
            worker.channel.socket.close()
        while self._workers:
            self._workers.pop().stop()
        self._selector.close()

    def _start(self, launcher: Launcher) -> _WorkerHandle:
        self._workers.append(worker := _WorkerHandle(launcher, self._spec))
        self._selector.register(worker.channel.socket, selectors.EVENT_READ, worker)
        return worker

    def _mark_ready(self, worker: _WorkerHandle) -> None:
        worker.ready, self._failed_starts = True, 0
        if worker is not self._quarantine:
            ready = [*self.ready, worker]
            self.ready = [each for each in ready if each.launcher == self._launcher] or ready

    def _lose(self, worker: _WorkerHandle, error: PageError | None = None) -> Iterator[Received]:
        """End a worker, for `error` or because it has died. The next `resize` replaces it."""
        self._selector.unregister(worker.channel.socket)
        self._workers.remove(worker)
        self.ready = [other for other in self.ready if other is not worker]
        worker.channel.socket.close()
        worker.stop()
        self._failed_starts += not worker.ready
        if self._failed_starts >= _MAX_FAILED_STARTS:
            raise CrawlStopped("workers cannot start. To do without them, use --workers 1.")
        was_alone = worker is self._quarantine
        if was_alone:
            self._quarantine = None
        for number in sorted(worker.jobs):
            yield Lost(number, error if was_alone else None), worker.outbox.append
