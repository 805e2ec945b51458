"""Renders the pages of one visit, or of one worker of a crawl, in tabs that Chromium lends."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mmd.errors import UsageError
from mmd.net.browser.chromium import Chromium
from mmd.net.browser.profile import RenderAsUser
from mmd.net.options import DownloaderOptions
from mmd.net.response import Response, is_html
from mmd.net.session import USER_AGENT, PreparedRequest

if TYPE_CHECKING:
    from mmd.net.browser.interception import Send


def needs_rendering(prepared: PreparedRequest, response: Response) -> bool:
    """Only HTML has scripts to run, so nothing else is given to the browser."""
    return prepared.render is not None and bool(response.ok and response.body) and is_html(response)


class Renderer:
    def __init__(self, browser: Chromium, options: DownloaderOptions) -> None:
        self._browser = browser
        self._options = options
        self._scripts: dict[tuple[str, str], Response] = {}
        self._problem: UsageError | None = None

    async def render(self, prepared: PreparedRequest, response: Response, send: Send) -> Response:
        """Return the page as its scripts left it, or the redirect that they amount to.

        Raises `PageError`, or `UsageError` if there is no browser that starts.
        """
        how, options = prepared.render, self._options
        assert how is not None
        async with self._browser.turns:
            if self._problem:
                raise self._problem
            try:
                windows = await self._browser.windows()
            except UsageError as problem:
                self._problem = problem
                raise
            from mmd.net.browser.interception import Traffic
            from mmd.net.browser.login import log_in, logged_in
            from mmd.net.browser.page import render

            traffic = Traffic(response, send, self._scripts, options.max_bytes, how.capture)
            agent = prepared.headers.get("user-agent", USER_AGENT)
            async with windows.tab(traffic, how, agent) as tab:
                if isinstance(how, RenderAsUser) and how.login:
                    return await log_in(tab, how.login, prepared.route, options.timeout, how.again)
                if isinstance(how, RenderAsUser) and how.profile:
                    async with logged_in(tab, how.profile, response.url + prepared.route):
                        return await render(tab, how, prepared.route, options)
                return await render(tab, how, prepared.route, options)
