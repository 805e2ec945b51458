"""`mmd.crawl` and `mmd.acrawl`."""

from __future__ import annotations

import logging
from collections.abc import AsyncGenerator, Callable
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any, Self, TypeAlias, Unpack

from mmd.crawler.driver import drive
from mmd.crawler.engine import Engine, Setup
from mmd.crawler.options import CrawlKeywords, CrawlOptions
from mmd.crawler.summary import Failure, Listener, Summary
from mmd.crawler.workers.launchers import SPAWN, Launchers, in_task, in_thread
from mmd.errors import Cause
from mmd.metadata import Metadata, Values
from mmd.repository import Repository, given_or_builtin
from mmd.semantics import Actions
from mmd.sources.inputs import InputReader, Inputs

if TYPE_CHECKING:
    import httpx

OnChange: TypeAlias = Callable[[dict[str, Any]], object] | None

_log = logging.getLogger("mmd")
_NOT_BEGUN = "nothing fetched; it runs as you iterate, as in list(mmd.crawl(...))"


def crawl(
    inputs: Inputs,
    *,
    repository: Repository | None = None,
    actions: Actions | None = None,
    on_failure: Callable[[Failure], object] | None = None,
    on_change: OnChange = None,
    transport: httpx.AsyncBaseTransport | None = None,
    **options: Unpack[CrawlKeywords],
) -> Crawl:
    """Crawl URLs, URL lists, sitemaps or saved pages, and yield a record for each page.

    The crawl runs as it is iterated. The options are those of `mmd crawl`; with `output`, records
    are written too, and the same call resumes. A failed page goes to `on_failure`, and what
    a `refresh` finds to `on_change`.
    """
    return Crawl(
        _setup(inputs, repository, actions, _Logger(on_failure, on_change), options), transport
    )


def acrawl(
    inputs: Inputs,
    *,
    repository: Repository | None = None,
    actions: Actions | None = None,
    on_failure: Callable[[Failure], object] | None = None,
    on_change: OnChange = None,
    transport: httpx.AsyncBaseTransport | None = None,
    **options: Unpack[CrawlKeywords],
) -> AsyncCrawl:
    """Like `crawl`, for `async for`. Bridge functions run on the caller's event loop."""
    return AsyncCrawl(
        _setup(inputs, repository, actions, _Logger(on_failure, on_change), options), transport
    )


class Crawl:
    """An iterator of records. It stops when it is closed, or when nothing refers to it."""

    def __init__(self, setup: Setup, transport: httpx.AsyncBaseTransport | None) -> None:
        self.summary = setup.summary
        self._setup = setup
        self._values = drive(setup, _launchers(in_thread, transport), Event())
        self._is_used = False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Metadata:
        self._is_used = True
        return self._setup.repository.record(next(self._values))

    def __repr__(self) -> str:
        state = f"{self.summary.pages:,} pages done" if self._is_used else _NOT_BEGUN
        return f"<Crawl: {state}>"

    def __del__(self) -> None:
        if not self._is_used:
            _log.warning("a crawl was dropped with %s", _NOT_BEGUN)

    def close(self) -> None:
        self._is_used = True
        self._values.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncCrawl:
    """An async iterator of records. It stops when it is closed, or when nothing refers to it."""

    def __init__(self, setup: Setup, transport: httpx.AsyncBaseTransport | None) -> None:
        self.summary = setup.summary
        self._setup = setup
        self._transport = transport
        self._engine: Engine | None = None
        self._values: AsyncGenerator[Values, None] | None = None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Metadata:
        if self._values is None:
            from mmd.crawler.async_driver import AsyncDriver

            self._engine = Engine(self._setup, _launchers(in_task, self._transport))
            self._values = AsyncDriver(self._engine, self._setup.actions, Event()).records()
        return self._setup.repository.record(await anext(self._values))

    async def aclose(self) -> None:
        if self._values is not None:
            await self._values.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    def __del__(self) -> None:
        # The loop closes a dropped generator only later, and the next crawl may need the output.
        if self._engine is not None:
            self._engine.close()


class _Logger(Listener):
    """Logs what went wrong, if the caller gave no `on_failure`."""

    def __init__(self, on_failure: Callable[[Failure], object] | None, on_change: OnChange) -> None:
        self._on_failure = on_failure
        self._on_change = on_change

    def change(self, change: dict[str, Any]) -> None:
        if self._on_change:
            self._on_change(change)

    def notice(self, message: str) -> None:
        _log.warning("%s", message)

    def failure(self, failure: Failure) -> None:
        if self._on_failure:
            self._on_failure(failure)
        elif failure.cause == Cause.BRIDGE_FUNCTION:
            _log.error("%s: %s", failure.url, failure.message)

    def finished(self, summary: Summary) -> None:
        if summary.failures and not self._on_failure:
            causes = ", ".join(f"{cause}: {count}" for cause, count in summary.failures.items())
            _log.warning("some pages failed (%s); on_failure= is told of each", causes)
        for message in summary.broken.values():
            self.notice(message)


def _launchers(local: Callable[..., Any], transport: httpx.AsyncBaseTransport | None) -> Launchers:
    """The caller's transport cannot be sent to another process."""
    return Launchers(partial(local, transport=transport), None) if transport else SPAWN


def _setup(
    inputs: Inputs,
    repository: Repository | None,
    actions: Actions | None,
    listener: Listener,
    options: CrawlKeywords,
) -> Setup:
    return Setup(
        InputReader(inputs),
        given_or_builtin(repository, actions),
        actions or Actions(),
        CrawlOptions.from_keywords("a crawl", options),
        listener,
        Summary(),
        wants_values=True,
    )
