"""The queues of the hosts being crawled, and whose turn it is."""

from collections import deque
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count, islice
from typing import Protocol

from mmd.crawler.frontier import ON_DISK, Frontier
from mmd.crawler.options import CrawlOptions
from mmd.crawler.tasks import ORDINARY, URGENT, Purpose, Task
from mmd.crawler.throttle import MAX_WAIT, Throttle
from mmd.errors import WALLS, Cause, PageError
from mmd.net.addresses import host_of, name_of
from mmd.net.robots import Robots
from mmd.repository import Repository

# Memory stays flat whatever the size of the frontier: these bound what is read from it.
_BUSY_HOSTS = 2000
_IDLE_HOSTS = 3000
_BACKLOG_OF_ALL = 20_000
_BACKLOG_OF_ONE = 256

_MAX_WALLED = 40
_WALLS = {*WALLS, Cause.REDIRECTED_AWAY, "HTTP 401", "HTTP 403", "HTTP 429"}
_NOTICEABLE_WAIT = 5.0


class Clock(Protocol):
    """The `time` module, or what a test puts in its place."""

    def monotonic(self) -> float: ...
    def time(self) -> float: ...


class Host:
    def __init__(self, name: str, throttle: Throttle) -> None:
        self.name = name  # With its port.
        self.throttle = throttle
        self.begun: deque[Task] = deque()  # Redirects, retries and subrequests go first.
        self.backlog: deque[Task] = deque()
        self.more_on_disk = False
        self.batch = _BACKLOG_OF_ONE  # How many pages to take from there next.
        self.running = 0
        self.awaiting_retry = 0
        self.unanswered = 0  # Tasks in a row that ended without a response.
        self.walled = 0  # Pages in a row that met a wall.
        # By origin: the rules and when they go stale, why there are none, or None while fetching.
        self.robots: dict[str, tuple[Robots, float] | PageError | None] = {}
        self.closed: PageError | None = None  # Why the rest is left for a later run.
        self.is_ready = False
        self.alarm_at = 0.0
        self.worker: object = None  # The one that has connections to it open.

    def push(self, task: Task) -> None:
        # The task at the head may be waiting for that very robots.txt.
        if task.purpose is Purpose.ROBOTS:
            self.begun.appendleft(task)
        else:
            self.begun.append(task)


class Hosts:
    def __init__(
        self,
        frontier: Frontier,
        options: CrawlOptions,
        repository: Repository,
        notice: Callable[[str], None],
        clock: Clock,
    ) -> None:
        self.clock = clock
        self._notice = notice
        self._notices_left = 5
        self._frontier = frontier
        self._options = options
        self._settings = repository.settings
        self._max_busy = max(_BUSY_HOSTS, 4 * options.concurrency)
        self.busy: dict[str, Host] = {}
        self._idle: dict[str, Host] = {}  # Kept for their robots.txt and throttle, oldest first.
        self._ready: list[tuple[int, int, Host]] = []
        self._alarms: list[tuple[float, int, Host, Task | None]] = []
        self._tickets = count()
        self._scan_from: str | None = None
        self._scans_due = 1

    def open(self, name: str) -> Host:
        if name not in self.busy:
            self.busy[name] = self._idle.pop(name) if name in self._idle else self._new_host(name)
        return self.busy[name]

    def notify(self, priorities: dict[str, int]) -> None:
        """Take note of hosts that have new pages in the frontier."""
        for name, priority in priorities.items():
            if name not in self.busy and len(self.busy) >= self._max_busy:
                self._scans_due = 2  # Finish this scan of the frontier, then make another.
                continue
            host = self.open(name)
            host.more_on_disk = True
            if host.backlog and priority < host.backlog[-1].priority:
                self._frontier.give_back(host.backlog)
                host.backlog.clear()
                host.batch = 1  # As with a form for each row, the next may well be put back too.
            self.mark_ready(host, urgent=priority == URGENT)

    def scan(self) -> None:
        """Bring in hosts that wait in the frontier, while there is room."""
        while self._scans_due and len(self.busy) < self._max_busy:
            room = self._max_busy - len(self.busy)
            names = list(islice(self._frontier.hosts_after(self._scan_from), room))
            self._scan_from = names[-1] if len(names) == room else None
            self._scans_due -= self._scan_from is None
            self.notify(dict.fromkeys(names, ORDINARY))

    def rescan(self) -> None:
        self._scans_due, self._scan_from = 1, None
        self.scan()

    def has_backlog(self, host: Host) -> bool:
        if not host.backlog and host.more_on_disk:
            size = max(4, min(host.batch, _BACKLOG_OF_ALL // len(self.busy)))
            host.batch = min(2 * size, _BACKLOG_OF_ONE)
            host.backlog.extend(self._frontier.take(host.name, size))
            host.more_on_disk = len(host.backlog) == size
        return bool(host.backlog)

    def retire(self, host: Host) -> None:
        if host.running or host.awaiting_retry or self.busy.pop(host.name, None) is None:
            return
        self._idle[host.name] = host
        if len(self._idle) > _IDLE_HOSTS:
            oldest = self._idle.pop(next(iter(self._idle)))
            if (wait := oldest.throttle.next_at - self.clock.monotonic()) > 0:
                self._frontier.pause(oldest.name, self.clock.time() + wait)

    def mark_ready(self, host: Host, *, urgent: bool = False) -> None:
        """Give `host` a turn. An extra turn is harmless."""
        if not host.is_ready or urgent:
            host.is_ready = True
            urgent = urgent or bool(
                host.begun or (host.backlog and host.backlog[0].priority == URGENT)
            )
            heappush(self._ready, (URGENT if urgent else ORDINARY, next(self._tickets), host))

    def next_ready(self) -> Host | None:
        while self._ready:
            host = heappop(self._ready)[2]
            if host.is_ready:
                host.is_ready = False
                if self.busy.get(host.name) is host:
                    return host
        return None

    @property
    def any_ready(self) -> bool:
        return bool(self._ready)

    def wake_at(self, when: float, host: Host, retry: Task | None = None) -> None:
        if retry is not None:
            host.awaiting_retry += 1
        elif host.alarm_at == when:
            return
        else:
            host.alarm_at = when
        heappush(self._alarms, (when, next(self._tickets), host, retry))

    def wake_due(self, now: float) -> None:
        while self._alarms and self._alarms[0][0] <= now:
            _, _, host, retry = heappop(self._alarms)
            if retry is not None:
                host.awaiting_retry -= 1
                host.push(retry)
            self.mark_ready(host)

    @property
    def next_alarm(self) -> float:
        return self._alarms[0][0] if self._alarms else float("inf")

    def note_result(self, task: Task, error: PageError | None) -> None:
        """Leave the rest of a host's pages for a later run, once it walls them all."""
        name = ON_DISK if task.stored_at else host_of(task.asked_url)
        if name == ON_DISK or not (host := self.busy.get(name) or self._idle.get(name)):
            return
        if error is None:
            host.walled = 0
        elif error.cause in _WALLS:
            host.walled += 1
            if host.walled >= _MAX_WALLED and not host.closed:
                why = f"{name} gave '{error.cause}' for {host.walled} pages in a row"
                host.closed = PageError(Cause.DEFERRED, why)

    def pause(self, host: Host, seconds: float, reason: str) -> None:
        """Leave `host` alone for that long, in later runs too."""
        self._frontier.pause(host.name, self.clock.time() + seconds)
        self.hold(host, seconds, reason)

    def hold(self, host: Host, seconds: float, reason: str) -> None:
        """Leave `host` alone for that long, or if that is too long, for the rest of this run."""
        if seconds > MAX_WAIT:
            host.closed = PageError(
                Cause.DEFERRED,
                f"{host.name} {reason} {seconds:,.0f} s, and a crawl waits {MAX_WAIT:g} s at most",
            )
        else:
            host.throttle.pause(self.clock.monotonic() + seconds)
            if seconds >= _NOTICEABLE_WAIT and self._notices_left:  # Or the crawl would seem stuck.
                self._notices_left -= 1
                self._notice(f"{host.name} {reason} {seconds:,.0f} s")

    def _new_host(self, name: str) -> Host:
        if name == ON_DISK:
            return Host(name, Throttle(0, self._options.concurrency))
        site = self._settings.site(name_of(name))
        limit = self._options.per_host or site.max_downloads
        host = Host(name, Throttle(self._options.delay, limit, site.min_interval))
        if (wait := self._frontier.paused_until(name) - self.clock.time()) > 0:
            self.hold(host, wait, "asked to be left alone for another")
        return host
