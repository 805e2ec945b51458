"""`mmd.crawl` and `mmd.acrawl`."""

from __future__ import annotations

import logging
from collections.abc import AsyncGenerator, Callable
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any, Self, Unpack

from mmd.crawl.coordinator import Coordinator, Setup
from mmd.crawl.drivers import drive
from mmd.crawl.inputs import InputReader, Inputs
from mmd.crawl.launch import BESIDE_APPLICATION, Launchers, in_task, in_thread
from mmd.crawl.options import Keywords, Options
from mmd.crawl.summary import Failure, Listener, Summary
from mmd.errors import UsageError, did_you_mean
from mmd.metadata import Metadata, Values
from mmd.repository import Repository, given_or_builtin
from mmd.semantics import Actions

if TYPE_CHECKING:
    import httpx

_log = logging.getLogger("mmd")
_NOT_BEGUN = "nothing fetched; it runs as you iterate, as in list(mmd.crawl(...))"


def crawl(
    inputs: Inputs,
    *,
    repository: Repository | None = None,
    actions: Actions | None = None,
    on_failure: Callable[[Failure], object] | None = None,
    transport: httpx.AsyncBaseTransport | None = None,
    **options: Unpack[Keywords],
) -> Crawl:
    """Crawl URLs, URL lists, sitemaps or saved pages, and yield a record for each page.

    The crawl runs as it is iterated. The options are those of `mmd crawl`; with `output`, records
    are written too, and the same call resumes. A failed page goes to `on_failure`.
    """
    return Crawl(_setup(inputs, repository, actions, on_failure, options), transport)


def acrawl(
    inputs: Inputs,
    *,
    repository: Repository | None = None,
    actions: Actions | None = None,
    on_failure: Callable[[Failure], object] | None = None,
    transport: httpx.AsyncBaseTransport | None = None,
    **options: Unpack[Keywords],
) -> AsyncCrawl:
    """Like `crawl`, for `async for`. Bridge functions run on the caller's event loop."""
    return AsyncCrawl(_setup(inputs, repository, actions, on_failure, options), transport)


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
        self._crawl: Coordinator | None = None
        self._values: AsyncGenerator[Values, None] | None = None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Metadata:
        if self._values is None:
            from mmd.crawl.async_driver import AsyncDriver

            self._crawl = Coordinator(self._setup, _launchers(in_task, self._transport))
            self._values = AsyncDriver(self._crawl, self._setup.actions, Event()).records()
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
        if self._crawl is not None:
            self._crawl.close()


class _Logger(Listener):
    """Nothing that went wrong stays unsaid, though the caller asked for no failures."""

    def __init__(self, on_failure: Callable[[Failure], object] | None) -> None:
        self._on_failure = on_failure

    def notice(self, message: str) -> None:
        _log.warning("%s", message)

    def failure(self, failure: Failure) -> None:
        if self._on_failure:
            self._on_failure(failure)
        elif failure.cause == "bridge function":
            _log.error("%s: %s", failure.url, failure.message)

    def finished(self, summary: Summary) -> None:
        if summary.failures and not self._on_failure:
            causes = ", ".join(f"{cause}: {count}" for cause, count in summary.failures.items())
            _log.warning("some pages failed (%s); on_failure= is told of each", causes)
        for message in summary.broken.values():
            self.notice(message)


def _launchers(beside: Callable[..., Any], transport: httpx.AsyncBaseTransport | None) -> Launchers:
    """The caller's transport cannot be sent to another process, so the work stays `beside` it."""
    if transport is None:
        return BESIDE_APPLICATION
    return Launchers(partial(beside, transport=transport), None)


def _setup(
    inputs: Inputs,
    repository: Repository | None,
    actions: Actions | None,
    on_failure: Callable[[Failure], object] | None,
    options: Keywords,
) -> Setup:
    for name in options.keys() - Keywords.__optional_keys__:
        hint = did_you_mean(name, Keywords.__optional_keys__)
        if name == "wrappers":
            hint = " Give repository=mmd.Repository.load(PATH)."
        raise UsageError(f"a crawl has no option '{name}'.{hint}")
    return Setup(
        InputReader(inputs),
        given_or_builtin(repository, actions),
        actions or Actions(),
        Options(**options),
        _Logger(on_failure),
        Summary(),
        wants_values=True,
    )
