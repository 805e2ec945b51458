"""Decides every request: each page, redirect, retry and errand passes robots.txt and the pace here.

It does no I/O but the frontier's, so the same rules hold however many workers there are.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from random import random
from typing import NamedTuple

from mmd.crawl.addresses import host_of, origin_of
from mmd.crawl.credentials import Credentials
from mmd.crawl.frontier import Frontier, Status
from mmd.crawl.hosts import Host, Hosts
from mmd.crawl.jobs import Job, Outcome, Result, Task
from mmd.crawl.options import Options
from mmd.crawl.pace import Pace
from mmd.crawl.replies import Reply
from mmd.crawl.robots import Robots, read_answer
from mmd.errors import PageError

_NO_ANSWER = frozenset({"timeout", "connection", "proxy"})
_PASSING_CAUSES = _NO_ANSWER | {"cut off"}
_PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})
_ROBOTS_LIFE = 24 * 3600
_MAX_RESTING = 64  # A host with this many retries due is given no new pages.
_MAX_UNANSWERED = 25


class Ending(NamedTuple):
    task: Task
    result: Result
    status: Status  # What the page becomes if `result` is an error.


class Scheduler:
    def __init__(
        self, hosts: Hosts, frontier: Frontier, credentials: Credentials, options: Options
    ) -> None:
        self._hosts = hosts
        self._frontier = frontier
        self._credentials = credentials
        self._options = options
        self._numbers = count()
        self._starved: set[Host] = set()
        self.running: dict[int, tuple[Task, Host]] = {}
        self.rendering: dict[int, tuple[Task, Host]] = {}  # Running, but done with their host.
        self.endings: deque[Ending] = deque()
        self.open_pages = 0  # Begun, and not yet in `endings`.
        self.allowance = 0  # How many more pages may begin.

    def due(self, now: float) -> Iterator[tuple[Job, Task, Host]]:
        """Yield the requests that may start now."""
        hosts = self._hosts
        hosts.ring(now)
        hosts.scan()
        while self._starved and self.allowance > 0:
            hosts.enlist(self._starved.pop())
        while self.has_room and (host := hosts.next_in_line()):
            if task := self._draw(host, now):
                host.running += 1
                host.pace.started(now)
                hosts.enlist(host)
                job = self._job(task, host)
                self.running[job.number] = task, host
                yield (task.dress(job) if task.dress else job), task, host

    @property
    def has_room(self) -> bool:
        return len(self.running) < self._options.concurrency

    def run_errand(
        self, url: str, done: Callable[[Reply | PageError], None], *, for_robots: bool = False
    ) -> None:
        task = Task(0, url)
        task.errand, task.for_robots = done, for_robots
        self.queue(task)

    def report(self, outcome: Outcome, now: float) -> None:
        number, result, seconds, set_cookies = outcome
        task, host = self._release(number)
        if set_cookies and host.keeps_cookies:
            self._credentials.accept_cookies(task.url, set_cookies)
        host.pace.finished(now, seconds, strained=_strain(task, result))
        if isinstance(result, Reply):
            self._on_reply(task, host, result, now)
        elif isinstance(result, PageError) and result.cause in _PASSING_CAUSES and host.name:
            if not self._retry(task, host, now):
                self._give_up(task, host, result)
        else:
            host.unanswered = 0
            self._end(task, result)

    def set_aside(self, number: int, seconds: float, set_cookies: list[str], now: float) -> None:
        """The job has its page, and its outcome will say nothing about the host."""
        task, host = self._release(number)
        if host.keeps_cookies:
            self._credentials.accept_cookies(task.url, set_cookies)
        host.pace.finished(now, seconds, strained=False)
        host.unanswered = 0
        self.rendering[number] = task, Host("", Pace(self._options), keeps_cookies=False)

    def headers_for(self, url: str) -> dict[str, str]:
        return self._credentials.headers(url, named=self._frontier.named.has_origin(url))

    def report_lost(self, number: int, error: PageError | None, now: float) -> None:
        """A worker went down with this job. `error` is given once the job is known to be why."""
        task, host = self._release(number)
        host.pace.finished(now, 0.0, strained=None)
        task.strikes += 1
        if error:
            self._end(task, error)
        else:
            self.queue(task)

    def _draw(self, host: Host, now: float) -> Task | None:
        """Return the host's next request. If it has none now, see that it is woken for the next."""
        if host.running >= host.pace.limit and not host.closed:
            return None
        if not host.begun and not self._hosts.has_backlog(host):
            self._hosts.retire(host)
            return None
        if now < host.pace.next_at and not host.closed:
            self._hosts.wake_at(host.pace.next_at, host)
            return None
        if not host.begun:
            if self.allowance <= 0:
                self._starved.add(host)
                return None
            if host.resting >= _MAX_RESTING:
                return None
            self.allowance -= 1
            self.open_pages += 1
            host.begun.append(host.backlog.popleft())
        task = host.begun[0]
        if host.closed:
            return self._refuse(host, host.closed, Status.DEFERRED)
        if host.name and not task.for_robots and not self._options.ignore_robots:
            rules = self._rules(host, origin_of(task.url), now)
            if rules is None:
                return None
            if isinstance(rules, PageError):
                lasting = rules.cause == "private address"
                return self._refuse(host, rules, Status.FAILED if lasting else Status.DEFERRED)
            if not rules.allows(task.url):
                error = PageError("robots.txt", f"robots.txt disallows {task.url}")
                return self._refuse(host, error, Status.FAILED)
        return host.begun.popleft()

    def _refuse(self, host: Host, error: PageError, status: Status) -> Task | None:
        self._end(host.begun.popleft(), error, status)
        self._hosts.enlist(host)
        return None

    def _rules(self, host: Host, origin: str, now: float) -> Robots | PageError | None:
        stale = None
        if origin in host.robots:
            known = host.robots[origin]
            if not isinstance(known, tuple):
                return known
            if now < known[1]:
                return known[0]
            stale = known[0]
        host.robots[origin] = None
        learn = partial(self._learn_rules, host, origin, stale)
        self.run_errand(f"{origin}/robots.txt", learn, for_robots=True)
        return None

    def _learn_rules(
        self, host: Host, origin: str, stale: Robots | None, answer: Reply | PageError
    ) -> None:
        self._hosts.enlist(host)
        rules, now = read_answer(answer, self._credentials.user_agent), time.monotonic()
        if isinstance(rules, PageError):
            host.robots[origin] = (stale, now + _ROBOTS_LIFE) if stale else rules
            return
        host.robots[origin] = rules, now + _ROBOTS_LIFE
        self._hosts.hold(host, rules.crawl_delay, "has a Crawl-delay of")
        host.pace.obey(rules.crawl_delay)

    def _job(self, task: Task, host: Host) -> Job:
        headers, public_only = {}, False
        if host.name:
            named = self._frontier.named
            headers = self.headers_for(task.url)
            public_only = not (self._options.allow_private or named.has_host(host.name))
        return Job(
            next(self._numbers),
            task.url,
            headers,
            public_only,
            task.errand is not None,
            task.for_robots,
            not task.is_linked,
            task.context,
        )

    def _on_reply(self, task: Task, host: Host, reply: Reply, now: float) -> None:
        host.unanswered = 0
        if reply.status in _PASSING_STATUSES:
            if wait := reply.retry_after:
                self._hosts.pause(host, wait, "asks to be left alone for")
            if host.closed:
                return self._end(task, host.closed, Status.DEFERRED)
            if self._retry(task, host, now):
                return None
        try:
            target = None if task.dress else reply.redirect(task.hops)  # A browser follows its own.
        except PageError as error:
            return self._end(task, error)
        if target is None:
            return self._end(task, reply if task.errand else reply.status_error())
        if not task.errand and self._frontier.is_excluded(target, linked=task.is_linked):
            return self._end(task, reply, Status.EXCLUDED)
        task.url, task.hops, task.tries = target, task.hops + 1, 0
        return self.queue(task)

    def _retry(self, task: Task, host: Host, now: float) -> bool:
        if task.tries >= self._options.retries:
            return False
        back_off = min(60.0, 0.5 * 2.0 ** min(task.tries, 8)) * (1 + random() / 2)
        task.tries += 1
        self._hosts.wake_at(now + back_off, host, task)
        return True

    def _give_up(self, task: Task, host: Host, error: PageError) -> None:
        """If it is the host or our own network that is down, spare the rest of its pages."""
        host.unanswered += error.cause in _NO_ANSWER
        if host.unanswered >= _MAX_UNANSWERED and not host.closed:
            message = f"{host.name} has not answered {host.unanswered} pages in a row: {error}"
            host.closed = PageError("deferred", message)
        self._end(task, error)

    def queue(self, task: Task) -> None:
        offline = task.context and "source" in task.context
        host = self._hosts.open("" if offline else host_of(task.url))
        host.push(task)
        self._hosts.enlist(host)

    def _release(self, number: int) -> tuple[Task, Host]:
        task, host = (self.running if number in self.running else self.rendering).pop(number)
        host.running -= 1
        self._hosts.enlist(host)
        return task, host

    def _end(self, task: Task, result: Result, status: Status = Status.FAILED) -> None:
        if task.errand:
            assert isinstance(result, Reply | PageError)
            task.errand(result)
        else:
            self.open_pages -= 1
            self.endings.append(Ending(task, result, status))


def _strain(task: Task, result: Result) -> bool | None:
    status = result.status if isinstance(result, Reply) else None
    if status == 503 or (isinstance(result, PageError) and result.cause in _NO_ANSWER):
        return None if task.tries else True  # One bad page must not count as three.
    return status == 429
