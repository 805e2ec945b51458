"""Finds Chromium, starts it cut off from the network, and lends it to a few pages at a time."""

from __future__ import annotations

import asyncio
import os
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mmd.errors import MissingExtra, UsageError, import_extra
from mmd.net.browser.profile import RenderAsUser
from mmd.net.options import DownloaderOptions
from mmd.net.response import Response, is_html
from mmd.net.session import USER_AGENT, PreparedRequest

if TYPE_CHECKING:
    from playwright.async_api import Playwright

    from mmd.net.browser.interception import Send
    from mmd.net.browser.windows import Windows

SETTING = "MMD_BROWSER"
_INSTALL = f"{shlex.quote(sys.executable)} -m playwright install chromium"
_TABS = 8  # A page spends most of its time resting, so fewer would leave a core idle.
# The shell has no windows or toolbars, which are most of a small page's cost.
_NAMES = """chromium-headless-shell chrome-headless-shell chromium chromium-browser google-chrome
    google-chrome-stable chrome""".split()
_ON_MACOS = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
# Chromium reads one such list, so this one takes the place of Playwright's.
_FEATURES_OFF = [
    # They change a page's requests, or the events that Playwright waits for.
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding",
    "ThirdPartyStoragePartitioning",
    # They look for devices or call home.
    "MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,PreconnectToSearch,AimEnabled",
    # They cost a third of each page: new frames, spare processes, and toolbars that nobody sees.
    "RenderDocument,SpareRendererForSitePerProcess,InitialWebUI,PreloadTopChromeWebUI,LensOverlay",
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIReloadButton",
]
_FLAGS = [
    f"--disable-features={','.join(_FEATURES_OFF)}",
    # No name has an address, nor has an IP address. So whatever is not handed to us (WebSockets,
    # pop-ups, shared workers, preconnects, the browser's own calls home) reaches nothing.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # A failure must be the proxy's: after a failed look-up, Chromium would test public DNS servers.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--block-new-web-contents",
    "--disable-quic",
    # WebRTC's UDP needs no look-up. Chrome reads the first switch, its headless shell the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=1024",
    "--disable-gpu",
]


def find_browser() -> str | None:
    """Return the program, or None for Playwright's own. Raises `UsageError`."""
    try:
        import_extra("playwright", "browser")
    except MissingExtra as error:
        raise MissingExtra(f"{error}. Then, if you have no Chrome: {_INSTALL}") from error
    if chosen := os.environ.get(SETTING):
        if found := shutil.which(chosen):
            return found
        raise UsageError(
            f"{SETTING} is {chosen!r}, which is not a program. "
            f"Correct it, or unset it and run: {_INSTALL}"
        )
    return next(filter(None, map(shutil.which, [*_NAMES, _ON_MACOS])), None)


def needs_rendering(prepared: PreparedRequest, response: Response) -> bool:
    """Only HTML has scripts to run, so nothing else is given to the browser."""
    return prepared.render is not None and bool(response.ok and response.body) and is_html(response)


class Chromium:
    """Starts at the first page, and again if it has died."""

    def __init__(self, options: DownloaderOptions) -> None:
        self._options = options
        self._tabs = asyncio.Semaphore(_TABS)
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._windows: Windows | None = None
        self._scripts: dict[tuple[str, str], Response] = {}
        self._problem: UsageError | None = None

    async def render(self, prepared: PreparedRequest, response: Response, send: Send) -> Response:
        """Return the page as its scripts left it, or the redirect that they amount to.

        Raises `PageError`, or `UsageError` if there is no browser that starts.
        """
        how, options = prepared.render, self._options
        assert how is not None
        async with self._tabs:
            windows = await self._running()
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

    async def aclose(self) -> None:
        if self._playwright:
            await self._playwright.stop()  # It ends the browser, and removes its profile.

    async def _running(self) -> Windows:
        async with self._starting:
            if self._problem:
                raise self._problem
            if self._windows is None or not self._windows.browser.is_connected():
                try:
                    self._windows = await self._launch()
                except UsageError as problem:
                    self._problem = problem
                    raise
            return self._windows

    async def _launch(self) -> Windows:
        program = find_browser()
        from playwright.async_api import Error, async_playwright

        from mmd.net.browser.windows import Windows

        with suppress(Exception):
            await self.aclose()
        self._playwright = await async_playwright().start()
        chromium = self._playwright.chromium
        if program is None and not Path(chromium.executable_path).exists():
            raise UsageError(
                "rendering needs Chromium or Chrome, and none is on PATH. Install one, set "
                f"{SETTING} to its path, or run: {_INSTALL}"
            )
        try:
            browser = await chromium.launch(
                executable_path=program,
                args=_FLAGS,
                # Chromium refuses to start as root with its sandbox on.
                chromium_sandbox=sys.platform == "win32" or os.geteuid() != 0,
                handle_sigint=False,
            )
        except Error as error:
            said = [line for line in error.message.splitlines() if "[err]" in line]
            reason = "\n".join([error.message.partition("\n")[0], *said[:3]])
            raise UsageError(f"{program or 'Chromium'} does not start: {reason}") from None
        return Windows(browser, _TABS)
