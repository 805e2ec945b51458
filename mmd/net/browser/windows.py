"""The browser's windows. Opening one costs as much as five pages, so an origin's are kept."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, NoReturn

from playwright.async_api import Browser, BrowserContext, CDPSession, Error

from mmd.errors import Cause, PageError
from mmd.net.addresses import origin_of
from mmd.net.browser import scripts
from mmd.net.browser.interception import Traffic
from mmd.net.browser.tab import Tab
from mmd.net.response import Response
from mmd.request import RenderOptions

_MOST_USES = 100  # A window's memory only grows.
_TIME_TO_END = 10.0
_TIME_TO_ANSWER = 30.0
# The second is for a call after a dead browser has been replaced, and its driver stopped.
_FAILURES = (Error, RuntimeError)
_BLANK = b'<link rel=icon href="data:,"><script>sessionStorage.clear(); name = ""</script>'


class Windows:
    def __init__(
        self, browser: Browser, session: CDPSession, most_idle: int, *, caches: bool
    ) -> None:
        self._browser, self._session = browser, session
        self._most_idle, self._caches = most_idle, caches
        self._idle: list[_Window] = []  # The oldest comes first.

    async def is_alive(self) -> bool:
        """`is_connected` stays true if the browser hangs, or if Playwright's own process dies."""
        with suppress(Exception):  # For the latter, it raises no class of its own.
            await asyncio.wait_for(self._session.send("Browser.getVersion"), _TIME_TO_ANSWER)
            return True
        return False

    @asynccontextmanager
    async def tab(self, traffic: Traffic, how: RenderOptions, agent: str) -> AsyncIterator[Tab]:
        """Yield a tab with nothing in it of any earlier page. Raises `PageError`."""
        origin = origin_of(traffic.page.url)
        # Steps and logins leave data at other origins too, and a login's script stays for good.
        is_plain = type(how) is RenderOptions and not how.steps
        window = next((w for w in self._idle if w.is_for == (origin, agent)), None)
        unwanted = None
        try:
            if window:
                self._idle.remove(unwanted := window)
            else:
                context = await self._browser.new_context(
                    user_agent=agent, service_workers="block", accept_downloads=False
                )
                window = unwanted = _Window(context, (origin, agent))
                await window.open(self._caches)
            window.serve(traffic)
            waits = how.wait_for or any(step.action == "wait_for" for step in how.steps)
            yield Tab(window.page, window.session, traffic, holds_requests=bool(waits))
            if is_plain and await window.clear():
                self._idle.append(window)
                unwanted = self._idle.pop(0) if len(self._idle) > self._most_idle else None
        except _FAILURES as error:
            reason = str(error).partition("\n")[0]
            raise PageError(Cause.BROWSER, f"the browser failed on this page: {reason}") from None
        finally:
            await traffic.aclose()
            if unwanted:
                await unwanted.close()


class _Window:
    """One tab in a profile of its own."""

    def __init__(self, context: BrowserContext, is_for: tuple[str, str]) -> None:
        self._context = context
        self.is_for = is_for  # An origin and a user agent.
        self._uses = 0

    async def open(self, caches: bool) -> None:
        await self._context.add_init_script(scripts.WATCH)
        self.page = await self._context.new_page()
        self.session = session = await self._context.new_cdp_session(self.page)
        self._main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        session.on("Fetch.requestPaused", self._on_request)
        await session.send("Fetch.enable")
        if not caches:  # A script may have been made for one page's cookies.
            await session.send("Network.enable", {"maxTotalBufferSize": 0})
            await session.send("Network.setCacheDisabled", {"cacheDisabled": True})

    def serve(self, traffic: Traffic) -> None:
        traffic.attach(self.session, self._main_frame)
        self._traffic = traffic

    async def clear(self) -> bool:
        """End its page, and remove all that was stored. Return whether it can be used again."""
        self._uses += 1
        if self._uses >= _MOST_USES:
            return False
        await self._traffic.aclose()
        origin = self.is_for[0]
        blank = Response(f"{origin}/.blank", 200, [("content-type", "text/html")], _BLANK)
        self.serve(Traffic(blank, _refuse, {}, len(_BLANK), None))
        with suppress(*_FAILURES, TimeoutError):
            async with asyncio.timeout(_TIME_TO_END):
                await self.page.goto(blank.url, wait_until="domcontentloaded")
                everything = {"origin": origin, "storageTypes": "all"}
                await self.session.send("Storage.clearDataForOrigin", everything)
                await self.session.send("Page.resetNavigationHistory")
                await self._context.clear_cookies()
                return True
        return False

    async def close(self) -> None:
        with suppress(*_FAILURES, TimeoutError):
            await asyncio.wait_for(self._context.close(), _TIME_TO_END)

    def _on_request(self, event: dict[str, Any]) -> None:
        self._traffic.on_request(event)


async def _refuse(*request: object) -> NoReturn:
    raise PageError(Cause.BROWSER, "its page has ended")
