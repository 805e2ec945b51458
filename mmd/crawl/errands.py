"""`page.fetch`: a request for a bridge function, under the crawl's rules."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from mmd.crawl.addresses import web_url
from mmd.crawl.replies import OF_THE_WIRE, Reply
from mmd.crawl.scheduler import Scheduler
from mmd.errors import PageError

if TYPE_CHECKING:
    import httpx


def start(scheduler: Scheduler, url: str, done: Callable[[Reply | PageError], None]) -> None:
    target = web_url(url)
    if target is None:
        raise PageError("bad URL", f"{url[:200]!r} is not a web URL")
    scheduler.run_errand(target, done)


def response(answer: Reply | PageError) -> httpx.Response:
    """Return the reply, whatever its status, or raise why there is none."""
    import httpx

    if isinstance(answer, PageError):
        raise PageError(answer.cause, answer.message)
    fields = [
        (name.encode("latin-1"), value.encode("latin-1"))
        for name, value in answer.fields
        if name not in OF_THE_WIRE
    ]
    request = httpx.Request("GET", answer.url)
    return httpx.Response(answer.status, headers=fields, content=answer.body, request=request)
