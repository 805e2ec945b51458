"""Requests that give a response and no record: `page.fetch`, and a rendered page's own."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from mmd.crawler.frontier import Frontier
from mmd.crawler.scheduler import Scheduler
from mmd.crawler.tasks import Purpose, Subrequest, SubrequestAnswer, Task
from mmd.errors import Cause, PageError
from mmd.net.addresses import web_url
from mmd.net.response import OF_THE_WIRE, Response
from mmd.request import Request

if TYPE_CHECKING:
    import httpx


class Subrequests:
    def __init__(self, scheduler: Scheduler, frontier: Frontier) -> None:
        self._scheduler = scheduler
        self._frontier = frontier
        self._open: dict[int, Task] = {}

    def fetch(self, url: str, done: Callable[[Response | PageError], object]) -> None:
        if (target := web_url(url)) is None:
            raise PageError(Cause.BAD_URL, f"{url[:200]!r} is not a web URL")
        task = Task(Request(target), purpose=Purpose.SUBREQUEST, on_response=done)
        self._scheduler.submit_for_page(task)

    def receive(self, message: Subrequest, answer: Callable[[object], None]) -> None:
        ticket, request, initiator = message

        def done(result: Response | PageError) -> None:
            self._open.pop(ticket, None)
            answer(SubrequestAnswer(ticket, result))

        if request is None:
            if task := self._open.pop(ticket, None):
                self._scheduler.cancel(task)
        elif self._frontier.is_excluded(request.url, linked=False):
            done(PageError(Cause.EXCLUDED, "--exclude rules it out"))
        else:
            task = self._open[ticket] = Task(
                request, purpose=Purpose.SUBREQUEST, initiator=initiator
            )
            task.on_start, task.on_response = lambda: answer(SubrequestAnswer(ticket, None)), done
            self._scheduler.submit_for_page(task)


def as_httpx(answer: Response | PageError) -> httpx.Response:
    """Return what `page.fetch` gives, whatever its status, or raise why there is no response."""
    import httpx

    if isinstance(answer, PageError):
        raise PageError(answer.cause, answer.message)
    headers = [
        (name.encode("latin-1"), value.encode("latin-1"))
        for name, value in answer.raw_headers
        if name not in OF_THE_WIRE
    ]
    request = httpx.Request("GET", answer.url)
    return httpx.Response(answer.status, headers=headers, content=answer.body, request=request)
