"""An open page, and the ways to wait for it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from playwright.async_api import CDPSession, Error, Locator, Page

from mmd.net.browser import scripts
from mmd.net.browser.interception import Traffic

T = TypeVar("T")

POLL = 0.05
QUIET = 0.3  # With no request, change or short timer for this long, a page is ready.
_REST = QUIET / 4
LONGEST_WAIT = 5.0  # One that never rests, as with a clock on it, is read this long after loading.
_MOST_STARVED = 20.0  # How much longer, if other pages have the cores.


class Tab:
    """`holds_requests`: the wrapper says what to wait for, so a request may stay open for ever."""

    def __init__(
        self, page: Page, session: CDPSession, traffic: Traffic, *, holds_requests: bool
    ) -> None:
        self.page = page
        self._session = session
        self.traffic = traffic
        self.clock = 0.0  # Its time in the browser, less the waits for a host's pace.
        self.doing = ""  # The step under way, for a failure to name.
        self.awaited: str | None = None
        self.has_long_timers = False
        self._holds_requests = holds_requests
        self._held: set[str] = set()  # Requests that have been waited for in vain.

    def find(self, selector: str) -> Locator:
        engine = "xpath" if selector.lstrip().startswith(("/", "(", "./")) else "css"
        return self.page.locator(f"{engine}={selector}")

    async def count(self, locator: Locator) -> int:
        return await _across_navigation(locator.count)

    async def run(self, script: str, argument: Any = None) -> Any:
        return await _across_navigation(lambda: self.page.evaluate(script, argument))

    async def run_on(self, locator: Locator, script: str, other: Any = None) -> Any:
        """Call `script` with the matches and `other`. A page's names can break `evaluate_all`."""
        matches = await locator.element_handles()
        return await self.page.evaluate(f"both => ({script})(...both)", [matches, other])

    async def html(self) -> str:
        return str(await self.run(scripts.HTML))

    async def wait_for(self, selector: str) -> None:
        self.awaited = selector
        while not await self.count(self.find(selector)):
            await asyncio.sleep(POLL)
        self.awaited = None

    async def within(self, seconds: float, is_so: Callable[[], Awaitable[object]]) -> bool:
        """Tell whether something comes true in so many of the page's seconds."""
        end = self.clock + seconds
        while not await is_so():
            if self.clock >= end and not self._is_fetching:
                return False
            await asyncio.sleep(2 * POLL)
        return True

    async def settle(self, quiet: float = QUIET, longest: float = LONGEST_WAIT) -> None:
        """Wait until the page rests, or has been restless for `longest` with no request open."""
        traffic, seen, rests = self.traffic, None, 0
        since, documents, before = self.clock, traffic.documents, None
        while True:
            is_loaded, changes, timers, self.has_long_timers = await self.run("__mmd.state()")
            # Answers are counted, not seconds: on a busy machine, a page may just not have run yet.
            state = changes, traffic.active_at
            seen, rests = state, rests + 1 if state == seen and not timers else 0
            spent = self.clock - since
            if spent > 1:  # Most pages rest sooner, and need not be asked.
                starved = await _across_navigation(self._starved)
                before = starved if before is None else min(before, starved)
                spent -= min(starved - before, _MOST_STARVED)
            is_loading = traffic.is_navigating or not (is_loaded or self._holds_requests)
            if is_loading or documents != traffic.documents:
                since, rests, documents, before = self.clock, 0, traffic.documents, None
            elif self._is_fetching:
                # Without `wait_for`, a slow response may hold the data, so it is awaited.
                if self._holds_requests and spent > LONGEST_WAIT:
                    self._held |= traffic.running
                    return
            elif rests >= round(quiet / _REST):
                return
            elif spent > longest:
                await asyncio.sleep(max(0.0, traffic.active_at + quiet - time.monotonic()))
                return
            await asyncio.sleep(_REST)

    def await_all_requests(self) -> None:
        """From now on, no request is taken for one that is held open, however slow."""
        self._holds_requests = False

    async def _starved(self) -> float:
        """Return a running total of the seconds in which the page had work to do, but no core."""
        await self._session.send("Performance.enable")
        metrics = (await self._session.send("Performance.getMetrics"))["metrics"]
        seconds = {metric["name"]: metric["value"] for metric in metrics}
        return float(seconds.get("TaskDuration", 0) - seconds.get("ThreadTime", 0))

    @property
    def _is_fetching(self) -> bool:
        return bool(self.traffic.waiting or self.traffic.running - self._held)


async def _across_navigation(ask: Callable[[], Awaitable[T]]) -> T:
    while True:
        try:
            return await ask()
        except Error as error:
            if "navigat" not in error.message:
                raise
        await asyncio.sleep(POLL)
