"""Runs a crawl on an event loop, where the scripts of many pages can await at once."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from threading import Event

import httpx

from mmd.crawl import errands
from mmd.crawl.coordinator import Coordinator
from mmd.crawl.jobs import Task
from mmd.crawl.loops import loop_is_running
from mmd.crawl.replies import Reply
from mmd.errors import PageError
from mmd.metadata import Values
from mmd.semantics import Actions, Page, arun_script

_POLL = 0.005


class AsyncDriver:
    def __init__(self, crawl: Coordinator, actions: Actions, stop: Event) -> None:
        self._crawl = crawl
        self._actions = actions
        self._stop = stop
        self._news = asyncio.Event()
        self._scripts: set[asyncio.Task[None]] = set()
        self._scripted: deque[tuple[Task, Page, BaseException | None]] = deque()

    async def records(self) -> AsyncGenerator[Values, None]:
        crawl, stop = self._crawl, self._stop
        with closing(crawl):
            await crawl.start_actions(self._actions)
            try:
                while not stop.is_set() and crawl.step(wait=False):
                    if crawl.scheduler.endings or self._scripted:
                        while not stop.is_set() and (crawl.scheduler.endings or self._scripted):
                            if (values := self._settle_one()) is not None:
                                yield values
                        await asyncio.sleep(0)
                    else:
                        await self._wait(crawl.patience)
                crawl.close(complete=not stop.is_set())
            finally:
                for script in self._scripts:
                    script.cancel()
                await asyncio.gather(*self._scripts, return_exceptions=True)
                await self._actions.run_finish()

    def _settle_one(self) -> Values | None:
        if self._scripted:
            task, page, error = self._scripted.popleft()
            if error is not None and not isinstance(error, PageError):
                raise error
            return self._crawl.close_page(task, page, error)
        ending = self._crawl.scheduler.endings.popleft()
        if opened := self._crawl.open_page(ending):
            script = asyncio.create_task(self._run_script(ending.task, opened))
            self._scripts.add(script)
            script.add_done_callback(self._scripts.discard)
            return None
        return self._crawl.settle(ending)

    async def _run_script(self, task: Task, page: Page) -> None:
        page.fetcher, error = self._fetch, None
        try:
            if not self._stop.is_set():
                await arun_script(page, self._actions)
        except (Exception, asyncio.CancelledError) as raised:
            error = raised
        self._scripted.append((task, page, error))
        self._news.set()

    async def _fetch(self, url: str) -> httpx.Response:
        answer: asyncio.Future[Reply | PageError] = asyncio.get_running_loop().create_future()

        def deliver(result: Reply | PageError) -> None:
            if not answer.cancelled():
                answer.set_result(result)

        errands.start(self._crawl.scheduler, url, deliver)
        self._news.set()
        return errands.response(await answer)

    async def _wait(self, seconds: float) -> None:
        """Sleep until a worker or a script has something to say."""
        loop, watched = asyncio.get_running_loop(), []
        self._news.clear()
        try:
            for socket in self._crawl.pool.sockets:
                loop.add_reader(socket, self._news.set)
                watched.append(socket)
        except NotImplementedError:  # The default loop of Windows.
            seconds = min(seconds, _POLL)
        alarm = loop.call_later(seconds, self._news.set)
        try:
            await self._news.wait()
        finally:
            alarm.cancel()
            for socket in watched:
                loop.remove_reader(socket)


def drive_on_own_loop(
    open_crawl: Callable[[], Coordinator], actions: Actions, stop: Event
) -> Generator[Values, None, None]:
    """For a caller who blocks, but has async bridge functions."""
    loop = asyncio.new_event_loop()
    records = AsyncDriver(open_crawl(), actions, stop).records()
    # A notebook's thread is inside a loop already, so there ours has to turn in another.
    thread = ThreadPoolExecutor(1) if loop_is_running() else None

    async def advance() -> Values | None:
        return await anext(records, None)

    async def wind_up() -> None:
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
            with suppress(BaseException):
                await task
        await records.aclose()

    def run(step: Callable[[], Awaitable[Values | None]]) -> Values | None:
        if thread:
            return thread.submit(loop.run_until_complete, step()).result()
        return loop.run_until_complete(step())

    try:
        while (values := run(advance)) is not None:
            yield values
    except BaseException:
        stop.set()
        run(wind_up)
        raise
    finally:
        loop.close()
        if thread:
            thread.shutdown()
