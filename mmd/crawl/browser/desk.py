"""The coordinator's side of rendering: a page's own requests take their turn like any other."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mmd.crawl.addresses import host_of
from mmd.crawl.browser.wishes import Wish
from mmd.crawl.frontier import Frontier
from mmd.crawl.hosts import Hosts
from mmd.crawl.jobs import Job, Task
from mmd.crawl.options import Options
from mmd.crawl.replies import Reply
from mmd.crawl.scheduler import Scheduler
from mmd.errors import PageError


class Fetched(NamedTuple):
    """A job has its page and goes on to render it, so the host is free for the page's requests."""

    number: int
    seconds: float
    set_cookies: list[str]


class Asked(NamedTuple):
    ticket: str
    wish: Wish | None  # None takes the request back.


class Answer(NamedTuple):
    ticket: str
    result: Reply | PageError | None  # None: the request has begun.


class Desk:
    def __init__(
        self, scheduler: Scheduler, hosts: Hosts, frontier: Frontier, options: Options
    ) -> None:
        self._scheduler = scheduler
        self._hosts = hosts
        self._frontier = frontier
        self._options = options
        self._tasks: dict[str, Task] = {}

    def hear(self, message: object, tell: Callable[[object], None], now: float) -> None:
        match message:
            case Fetched(number, seconds, set_cookies):
                self._scheduler.set_aside(number, seconds, set_cookies, now)
            case Asked(ticket, None):
                self._withdraw(ticket)
            case Asked(ticket, Wish() as wish):
                self._queue(ticket, wish, tell)

    def _queue(self, ticket: str, wish: Wish, tell: Callable[[object], None]) -> None:
        def done(result: Reply | PageError) -> None:
            self._tasks.pop(ticket, None)
            tell(Answer(ticket, result))

        if self._frontier.is_excluded(wish.url, linked=False):
            return done(PageError("excluded", "--exclude rules it out"))
        self._tasks[ticket] = task = Task(0, wish.url)
        task.errand = done
        task.dress = partial(self._dress, task, wish, lambda: tell(Answer(ticket, None)))
        return self._scheduler.queue(task)

    def _dress(self, task: Task, wish: Wish, begun: Callable[[], None], job: Job) -> Job:
        begun()
        if not wish.is_safe:
            task.tries = self._options.retries  # It may have had its effect.
        may_be_private = self._options.allow_private or wish.may_be_private
        return job._replace(
            headers=wish.headers_with(self._scheduler.headers_for),
            public_only=job.public_only or not may_be_private,
            context={"method": wish.method, "body": wish.body},
        )

    def _withdraw(self, ticket: str) -> None:
        if task := self._tasks.pop(ticket, None):
            task.tries = self._options.retries
            host = self._hosts.busy.get(host_of(task.url))
            if host and task in host.begun:
                host.begun.remove(task)
                self._hosts.enlist(host)
