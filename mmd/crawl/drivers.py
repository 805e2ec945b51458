"""Runs a crawl for a caller who blocks. Bridge functions run in that caller's thread."""

from __future__ import annotations

import inspect
from collections.abc import Coroutine, Generator
from contextlib import closing
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any

from mmd.crawl import errands
from mmd.crawl.coordinator import Coordinator, Setup
from mmd.crawl.launch import Launchers
from mmd.crawl.replies import Reply
from mmd.errors import PageError, UsageError
from mmd.metadata import Values
from mmd.semantics import Actions, run_script

if TYPE_CHECKING:
    import httpx


def drive(setup: Setup, launchers: Launchers, stop: Event) -> Generator[Values, None, None]:
    """Yield each record's values, if the setup wants them, until the end or until `stop` is set."""
    open_crawl = partial(Coordinator, setup, launchers)
    if _is_async(setup.actions):
        from mmd.crawl.async_driver import drive_on_own_loop

        yield from drive_on_own_loop(open_crawl, setup.actions, stop)
        return
    with closing(open_crawl()) as crawl:
        _run_at_once(crawl.start_actions(setup.actions))
        try:
            while not stop.is_set() and crawl.step(wait=True):
                yield from _settle_endings(crawl, setup.actions, stop)
            crawl.close(complete=not stop.is_set())
        finally:
            _run_at_once(setup.actions.run_finish())


def _settle_endings(
    crawl: Coordinator, actions: Actions, stop: Event
) -> Generator[Values, None, None]:
    endings = crawl.scheduler.endings
    while endings and not stop.is_set():
        ending = endings.popleft()
        if page := crawl.open_page(ending):
            page.fetcher, error = partial(_fetch, crawl), None
            try:
                run_script(page, actions)
            except PageError as raised:
                error = raised
            values = crawl.close_page(ending.task, page, error)
            crawl.step(wait=False)  # The application may be slow: keep saving, and fetching.
        else:
            values = crawl.settle(ending)
        if values is not None:
            yield values


async def _fetch(crawl: Coordinator, url: str) -> httpx.Response:
    """For a plain function that returns an awaitable. No loop turns the crawl, so this does."""
    answers: list[Reply | PageError] = []
    errands.start(crawl.scheduler, url, answers.append)
    while not answers:
        crawl.step(wait=True)
    return errands.response(answers[0])


def _is_async(actions: Actions) -> bool:
    hooks = [hook for moment in actions.hooks.values() for hook in moment]
    functions = [each.function for each in [*actions.bridges.values(), *hooks]]
    return any(map(inspect.iscoroutinefunction, functions))


def _run_at_once(hooks: Coroutine[Any, Any, None]) -> None:
    with closing(hooks):
        try:
            hooks.send(None)
        except StopIteration:
            return
    raise UsageError("a start or finish hook that awaits must be declared with `async def`")
