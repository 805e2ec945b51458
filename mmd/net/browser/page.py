"""Runs one page until it is ready to be read."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

from mmd.errors import Cause, PageError
from mmd.extraction.js_detection import RENDERED_TYPE
from mmd.net.addresses import web_url
from mmd.net.browser.interception import Navigation
from mmd.net.browser.paging import Pager
from mmd.net.browser.steps import run_steps
from mmd.net.browser.tab import POLL, Tab
from mmd.net.compression import too_large
from mmd.net.options import DownloaderOptions
from mmd.net.response import Response
from mmd.request import RenderOptions
from mmd.urls import route_of

T = TypeVar("T")

_TIME_TO_READ = 10.0  # A page whose paging has used up its time.


async def render(tab: Tab, how: RenderOptions, route: str, options: DownloaderOptions) -> Response:
    """Return the page, or the redirect or the file that it has led to."""
    traffic, url = tab.traffic, tab.traffic.page.url
    try:
        await in_time(tab, _prepare(tab, how, url + route), options.timeout)
    except PageError as error:
        message = f"{tab.doing} failed: {error}" if tab.doing else error.message
        raise PageError(error.cause, "; ".join([message, *traffic.warnings])) from None
    if traffic.outcome:
        return traffic.outcome
    if how.steps:
        url, route = web_url(tab.page.url) or url, route_of(tab.page.url)
    warnings = await _load_all(tab, how, options) if how.more else []
    traffic.pause()
    html = await in_time(tab, tab.html(), max(options.timeout, tab.clock + _TIME_TO_READ))
    if html is None:
        assert traffic.outcome
        return traffic.outcome
    body = html.encode(errors="replace")
    if len(body) > options.max_bytes:
        raise too_large(options.max_bytes)
    rendered = Response(url, 200, [("content-type", RENDERED_TYPE)], body, traffic.page.fetched_at)
    rendered.route, replies = route, traffic.capture.replies
    rendered.attachment_urls = [address for address, _ in replies]
    rendered.attachments = [reply for _, reply in replies]
    if how.capture and not rendered.attachments:
        warnings.append(f"capture: the page got no JSON from a URL that has {how.capture!r}")
    rendered.warnings = warnings + sorted(traffic.warnings)
    return rendered


async def in_time(tab: Tab, work: Coroutine[Any, Any, T], limit: float) -> T | None:
    """Return None if the page has an `outcome`. A stuck script cannot stop this clock."""
    traffic, task = tab.traffic, asyncio.create_task(work)
    try:
        while not task.done():
            before = time.monotonic()
            await asyncio.wait([task], timeout=POLL)
            if not traffic.waiting:  # Time lost to our own pacing is not the page's.
                tab.clock += time.monotonic() - before
            if traffic.error:
                raise traffic.error
            if traffic.outcome:
                return None
            if tab.clock > limit and not task.done():
                what = f"nothing matched {tab.awaited!r}" if tab.awaited else "not ready"
                raise PageError(Cause.RENDER_TIMEOUT, f"{what} after {limit:g} s in the browser")
        return task.result()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def _prepare(tab: Tab, how: RenderOptions, url: str) -> None:
    await tab.page.goto(url, wait_until="commit", timeout=0)
    if how.steps:
        await tab.settle()
        tab.traffic.navigation = Navigation.FOLLOWED
        await run_steps(tab, how.steps)
        tab.doing = ""
    if how.wait_for:
        await tab.wait_for(how.wait_for)
    if how.wait_for or not how.steps:
        await tab.settle()


async def _load_all(tab: Tab, how: RenderOptions, options: DownloaderOptions) -> list[str]:
    """Return the warnings. Whatever ends the paging, what it has loaded is kept."""
    assert how.more
    pager, warnings = Pager(tab, how.more, options.max_bytes), []
    tab.traffic.navigation = Navigation.REFUSED
    try:
        await in_time(tab, pager.run(), options.timeout)
    except PageError as error:
        is_late = error.cause == Cause.RENDER_TIMEOUT
        why = f"the {options.timeout:g} s of --timeout are up" if is_late else error.message
        warnings.append(f"paging stopped early, so items may be missing: {why}")
    if pager.lacks_button:
        warnings.append(f"paging: nothing matches {how.more!r}, so no more was loaded")
    if pager.has_dropped_rows and not how.capture:
        warnings.append(
            "the list seems to drop earlier rows as it loads more, so items may be missing; "
            "capture reads them from its replies"
        )
    return warnings
