"""The workers, as the coordinator sees them: jobs go in, outcomes come out, and some are lost."""

from __future__ import annotations

import selectors
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mmd.crawl.jobs import Job, Outcome, WorkerSpec
from mmd.crawl.launch import Launcher
from mmd.errors import CrawlStopped, PageError

_START_SECONDS = 120.0
_MAX_FAILED_STARTS = 3
_AFFINITY = 2  # How many more jobs a worker may have, and still be given a host that it knows.


class Lost(NamedTuple):
    number: int
    error: PageError | None  # Set if this job is what brought the worker down.


class Aside(NamedTuple):
    """A worker's message that is not an outcome."""

    message: object
    answer: Callable[[object], None]


class _Lane:
    def __init__(self, launcher: Launcher, spec: WorkerSpec) -> None:
        self.launcher = launcher
        self.channel, self.stop = launcher(spec)
        self.ready = False  # Jobs wait until it is, or a host's paced requests would bunch up.
        self.jobs: set[int] = set()
        self.outbox: list[object] = []
        self.heard_at = time.monotonic()

    def post(self, message: object) -> None:
        self.outbox.append(message)


class Pool:
    """`isolate` starts the worker that runs, one at a time, the jobs of a worker that was lost."""

    replaces_lost = True

    def __init__(self, spec: WorkerSpec, isolate: Launcher) -> None:
        self._spec = spec
        self._isolate = isolate
        self._selector = selectors.DefaultSelector()
        self._lanes: list[_Lane] = []  # All of them.
        self._crew: list[_Lane] = []  # Those that are ready for ordinary jobs.
        self._launcher: Launcher | None = None
        self._cell: _Lane | None = None
        self._suspects: deque[Job] = deque()
        self._second_chance = False
        self._failed_starts = 0

    def staff(self, launcher: Launcher, size: int) -> None:
        """Have `size` workers of this kind. Once one is up, other kinds get no more jobs."""
        self._launcher = launcher
        present = sum(lane.launcher is launcher and lane is not self._cell for lane in self._lanes)
        for _ in range(size - present):
            self._start(launcher)

    @property
    def ready(self) -> bool:
        return bool(self._crew)

    def submit(self, job: Job, preferred: object, *, suspect: bool) -> object:
        """Queue a job for `send`. Return what to give as `preferred` for the same host's next."""
        if suspect:
            self._suspects.append(job)
            return preferred
        lane = self._crew[0]
        for other in self._crew:
            if len(other.jobs) - _AFFINITY * (other is preferred) < len(lane.jobs) - _AFFINITY * (
                lane is preferred
            ):
                lane = other
        self._assign(lane, job)
        return lane

    def send(self) -> None:
        if self._suspects:
            self._cell = self._cell or self._start(self._isolate)
            if self._cell.ready and not self._cell.jobs:
                self._assign(self._cell, self._suspects[0])
        for lane in self._lanes:
            if lane.outbox:
                lane.channel.send(lane.outbox)
                lane.outbox = []
            elif lane.channel.unsent:
                lane.channel.flush()

    @property
    def sockets(self) -> list[int]:
        return [lane.channel.socket.fileno() for lane in self._lanes]

    @property
    def patience(self) -> float:
        """The longest that the caller may wait before it calls `send` and `receive` again."""
        return 0.002 if any(lane.channel.unsent for lane in self._lanes) else 0.1

    def receive(self, timeout: float) -> Iterator[Outcome | Lost | Aside]:
        events = self._selector.select(timeout) if self._lanes else []
        now = time.monotonic()
        for key, _ in events:
            lane: _Lane = key.data
            try:
                batches = lane.channel.receive()
            except EOFError:
                yield from self._lose(lane, hung=False)
                continue
            lane.heard_at = now
            for outcomes in batches:
                if not lane.ready:
                    self._welcome(lane)
                for outcome in outcomes:
                    if type(outcome) is not Outcome:
                        yield Aside(outcome, lane.post)
                        continue
                    lane.jobs.remove(outcome.number)
                    if lane is self._cell:
                        self._acquit()
                    yield outcome
        for lane in list(self._lanes):
            limit = self._spec.page_timeout if lane.ready else _START_SECONDS
            if (lane.jobs or not lane.ready) and now - lane.heard_at > limit:
                yield from self._lose(lane, hung=True)

    def close(self) -> None:
        for lane in self._lanes:
            lane.channel.socket.close()
        while self._lanes:
            self._lanes.pop().stop()
        self._selector.close()

    def _start(self, launcher: Launcher) -> _Lane:
        lane = _Lane(launcher, self._spec)
        self._lanes.append(lane)
        self._selector.register(lane.channel.socket, selectors.EVENT_READ, lane)
        return lane

    def _welcome(self, lane: _Lane) -> None:
        lane.ready = True
        self._failed_starts = 0
        if lane is not self._cell:
            crew = [*self._crew, lane]
            self._crew = [each for each in crew if each.launcher is self._launcher] or crew

    def _assign(self, lane: _Lane, job: Job) -> None:
        if not lane.jobs:
            lane.heard_at = time.monotonic()
        lane.jobs.add(job.number)
        lane.outbox.append(job)

    def _acquit(self) -> None:
        self._suspects.popleft()
        self._second_chance = False

    def _lose(self, lane: _Lane, *, hung: bool) -> Iterator[Lost]:
        self._selector.unregister(lane.channel.socket)
        self._lanes.remove(lane)
        self._crew = [other for other in self._crew if other is not lane]
        lane.channel.socket.close()
        lane.stop()
        self._failed_starts += not lane.ready
        if self._failed_starts >= _MAX_FAILED_STARTS:
            raise CrawlStopped("workers cannot start. To do without them, use --workers 1.")
        if lane is not self._cell:
            if lane.launcher is self._launcher and self.replaces_lost:
                self._start(lane.launcher)
            yield from (Lost(number, None) for number in sorted(lane.jobs))
            return
        self._cell = None
        if not lane.jobs:
            return
        # One death may be bad luck, such as the system running short of memory.
        if hung or self._second_chance:
            self._acquit()
            yield Lost(lane.jobs.pop(), self._verdict(hung))
        else:
            self._second_chance = True

    def _verdict(self, hung: bool) -> PageError:
        if hung:
            seconds = self._spec.page_timeout
            return PageError("hung", f"extracting this page took more than {seconds:g} s")
        return PageError("crashed", "the worker died each time that it was given this page")
