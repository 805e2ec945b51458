"""Finds Chromium, starts it cut off from the network, and lends it to a few pages at a time."""

from __future__ import annotations

import asyncio
import os
import shlex
import shutil
import sys
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mmd.errors import MissingExtra, UsageError, import_extra

if TYPE_CHECKING:
    from playwright.async_api import Playwright

    from mmd.net.browser.windows import Windows

SETTING = "MMD_BROWSER"
_INSTALL = f"{shlex.quote(sys.executable)} -m playwright install chromium"
_TABS = 16  # A page spends most of its time resting, so fewer would not keep two cores busy.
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


class Chromium:
    """`is_shared` by people who must not get what was loaded for one another."""

    def __init__(self, *, is_shared: bool = False) -> None:
        self._is_shared = is_shared
        self.turns = asyncio.Semaphore(_TABS)
        """Held for as long as a tab is."""
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._windows: Windows | None = None

    async def windows(self) -> Windows:
        """Start it the first time, and again if it has died. Raises `UsageError`."""
        async with self._starting:
            if self._windows is None or not await self._windows.is_alive():
                self._windows = await self._launch()
            return self._windows

    async def recall_tabs(self) -> None:
        """Wait until each has been given back."""
        async with AsyncExitStack() as held:
            for _ in range(_TABS):
                await held.enter_async_context(self.turns)

    async def aclose(self) -> None:
        playwright, self._playwright, self._windows = self._playwright, None, None
        if playwright:
            await playwright.stop()  # It ends the browser, and removes its profile.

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
            session = await browser.new_browser_cdp_session()
        except Error as error:
            said = [line for line in error.message.splitlines() if "[err]" in line]
            reason = "\n".join([error.message.partition("\n")[0], *said[:3]])
            raise UsageError(f"{program or 'Chromium'} does not start: {reason}") from None
        return Windows(browser, session, _TABS, caches=not self._is_shared)
