"""The queues of the hosts being crawled, and whose turn it is."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count, islice
from typing import TYPE_CHECKING

from mmd.crawl.addresses import name_of
from mmd.crawl.frontier import ORDINARY, URGENT, Frontier
from mmd.crawl.jobs import Task
from mmd.crawl.options import Options
from mmd.crawl.pace import MAX_WAIT, Pace
from mmd.crawl.robots import Robots
from mmd.errors import PageError

if TYPE_CHECKING:
    from mmd.repository import Repository

# Memory stays flat whatever the size of the frontier: these bound what is read from it.
_BUSY_HOSTS = 2000
_IDLE_HOSTS = 3000
_BACKLOG_OF_ALL = 20_000
_BACKLOG_OF_ONE = 256

_NOTICEABLE_WAIT = 5.0


class Host:
    def __init__(self, name: str, pace: Pace, keeps_cookies: bool) -> None:
        self.name = name  # With its port; empty for the pages that are not on the network.
        self.pace = pace
        self.keeps_cookies = keeps_cookies
        self.begun: deque[Task] = deque()  # Redirects, retries and errands go before the backlog.
        self.backlog: deque[Task] = deque()
        self.more_on_disk = False
        self.running = 0
        self.resting = 0  # Tasks that wait to be tried again.
        self.unanswered = 0  # Tasks in a row that ended without a reply.
        # By origin: the rules and when they go stale, why there are none, or None while fetching.
        self.robots: dict[str, tuple[Robots, float] | PageError | None] = {}
        self.closed: PageError | None = None  # Why the rest is left for a later run.
        self.in_line = False
        self.alarm_at = 0.0
        self.lane: object = None  # The worker that has connections to it open.

    def push(self, task: Task) -> None:
        # The task at the head may be waiting for that very robots.txt.
        if task.for_robots:
            self.begun.appendleft(task)
        else:
            self.begun.append(task)


class Hosts:
    def __init__(
        self,
        frontier: Frontier,
        options: Options,
        repository: Repository,
        notice: Callable[[str], None],
    ) -> None:
        self._notice = notice
        self._notices_left = 5
        self._frontier = frontier
        self._options = options
        self._settings = repository.settings
        self._max_busy = max(_BUSY_HOSTS, 4 * options.concurrency)
        self.busy: dict[str, Host] = {}
        self._idle: dict[str, Host] = {}  # Kept for their robots.txt and pace, oldest first.
        self._line: list[tuple[int, int, Host]] = []
        self._alarms: list[tuple[float, int, Host, Task | None]] = []
        self._tickets = count()
        self._scan_from: str | None = None
        self._scans_due = 1

    def open(self, name: str) -> Host:
        if name not in self.busy:
            self.busy[name] = self._idle.pop(name) if name in self._idle else self._meet(name)
        return self.busy[name]

    def notify(self, ranks: dict[str, int]) -> None:
        """Take note of hosts that have new pages in the frontier."""
        for name, rank in ranks.items():
            if name not in self.busy and len(self.busy) >= self._max_busy:
                self._scans_due = 2  # The rest of the present pass, and a whole one.
                continue
            host = self.open(name)
            host.more_on_disk = True
            if host.backlog and rank < host.backlog[-1].rank:
                self._frontier.give_back(host.backlog)
                host.backlog.clear()
            self.enlist(host, urgent=rank == URGENT)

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
            size = max(4, min(_BACKLOG_OF_ONE, _BACKLOG_OF_ALL // len(self.busy)))
            host.backlog.extend(self._frontier.take(host.name, size))
            host.more_on_disk = len(host.backlog) == size
        return bool(host.backlog)

    def retire(self, host: Host) -> None:
        if host.running or host.resting or self.busy.pop(host.name, None) is None:
            return
        self._idle[host.name] = host
        if len(self._idle) > _IDLE_HOSTS:
            oldest = self._idle.pop(next(iter(self._idle)))
            if (wait := oldest.pace.next_at - time.monotonic()) > 0:
                self._frontier.pause(oldest.name, time.time() + wait)

    def enlist(self, host: Host, *, urgent: bool = False) -> None:
        """Give `host` a turn. A turn too many is harmless."""
        if not host.in_line or urgent:
            host.in_line = True
            urgent = urgent or bool(host.begun or (host.backlog and host.backlog[0].rank == URGENT))
            heappush(self._line, (URGENT if urgent else ORDINARY, next(self._tickets), host))

    def next_in_line(self) -> Host | None:
        while self._line:
            host = heappop(self._line)[2]
            if host.in_line:
                host.in_line = False
                if self.busy.get(host.name) is host:
                    return host
        return None

    @property
    def anyone_in_line(self) -> bool:
        return bool(self._line)

    def wake_at(self, when: float, host: Host, retry: Task | None = None) -> None:
        if retry is not None:
            host.resting += 1
        elif host.alarm_at == when:
            return
        else:
            host.alarm_at = when
        heappush(self._alarms, (when, next(self._tickets), host, retry))

    def ring(self, now: float) -> None:
        while self._alarms and self._alarms[0][0] <= now:
            _, _, host, retry = heappop(self._alarms)
            if retry is not None:
                host.resting -= 1
                host.push(retry)
            self.enlist(host)

    @property
    def next_alarm(self) -> float:
        return self._alarms[0][0] if self._alarms else float("inf")

    def pause(self, host: Host, seconds: float, reason: str) -> None:
        """Leave `host` alone for that long, in later runs too."""
        self._frontier.pause(host.name, time.time() + seconds)
        self.hold(host, seconds, reason)

    def hold(self, host: Host, seconds: float, reason: str) -> None:
        """Leave `host` alone for that long, or if that is too long, for the rest of this run."""
        if seconds > MAX_WAIT:
            host.closed = PageError(
                "deferred",
                f"{host.name} {reason} {seconds:,.0f} s, and a crawl waits {MAX_WAIT:g} s at most",
            )
        else:
            host.pace.pause(time.monotonic() + seconds)
            if seconds >= _NOTICEABLE_WAIT and self._notices_left:  # Or the crawl would seem stuck.
                self._notices_left -= 1
                self._notice(f"{host.name} {reason} {seconds:,.0f} s")

    def _meet(self, name: str) -> Host:
        if not name:
            return Host(name, Pace(Options(delay=0, per_host=self._options.concurrency)), False)
        site = self._settings.site(name_of(name))
        pace = Pace(self._options, site.min_interval, site.max_downloads)
        host = Host(name, pace, site.cookies)
        if (wait := self._frontier.paused_until(name) - time.time()) > 0:
            self.hold(host, wait, "asked to be left alone for another")
        return host
