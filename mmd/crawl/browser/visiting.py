"""Rendering for a single visit, which has no robots.txt and no pace to wait for."""

import asyncio
import logging
from collections.abc import Callable

from mmd.crawl.browser.chromium import Chromium, is_html
from mmd.crawl.browser.wishes import Wish
from mmd.crawl.credentials import Credentials
from mmd.crawl.fetch import USER_AGENT, Fetcher
from mmd.crawl.options import Options
from mmd.crawl.replies import Reply
from mmd.language import Wrapper

_AT_ONCE = 6  # As a browser does.


async def render_visit(
    reply: Reply,
    wrapper: Wrapper,
    fetcher: Fetcher,
    options: Options,
    credentials: Credentials,
    headers_for: Callable[[str], dict[str, str]],
    is_named: Callable[[str], bool],
) -> Reply:
    """Return the rendered page, or a redirect. What the page fails to load is logged."""
    if not is_html(reply):
        return reply
    turns = asyncio.Semaphore(_AT_ONCE)

    async def grant(wish: Wish, begun: Callable[[], object]) -> Reply:
        allowed = options.allow_private or (is_named(wish.url) and wish.may_be_private)
        begun()
        async with turns:
            answer = await fetcher.get(
                wish.url,
                wish.headers_with(headers_for),
                public_only=not allowed,
                method=wish.method,
                body=wish.body,
            )
        credentials.accept_cookies(wish.url, answer.set_cookies)
        return answer

    chromium = Chromium(options.connection)
    try:
        agent = credentials.user_agent or wrapper.user_agent or USER_AGENT
        reply, warnings = await chromium.render(
            reply, grant, wait_for=wrapper.wait_for, user_agent=agent
        )
    finally:
        await chromium.aclose()
    for warning in warnings:
        logging.getLogger("mmd").warning("%s", warning)
    return reply
