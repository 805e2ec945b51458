"""Fetches a page for a single visit, which has no robots.txt and no throttle to wait for."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, nullcontext, suppress
from itertools import count

import httpx

from mmd.errors import LoginError, NotSent, PageError
from mmd.extraction.resource import Resource
from mmd.net.browser.chromium import Chromium
from mmd.net.browser.profile import LoggedIn, Profile, logging_in
from mmd.net.browser.renderer import Renderer, needs_rendering
from mmd.net.downloader import Downloader, open_downloader
from mmd.net.login import Login
from mmd.net.options import RequestOptions
from mmd.net.response import Response
from mmd.net.session import PreparedRequest, Session
from mmd.request import NO_PROVENANCE, Request

_AT_ONCE = 6  # As in a browser.


class Fetcher:
    def __init__(
        self, session: Session, download: Downloader, renderer: Renderer, max_bytes: int
    ) -> None:
        self._session = session
        self._download = download
        self._renderer = renderer
        self._max_bytes = max_bytes
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def page(self, url: str, profile: Profile | None = None) -> Resource:
        """Raises `PageError`."""
        request, redirects = self._session.first_request(url), 0
        while True:
            response = await self._send(prepared := self._session.prepare_page(request))
            provenance = NO_PROVENANCE
            if needs_rendering(prepared, response):
                prepared = profile.given_to(prepared, self._session.jar) if profile else prepared
                response = await self._renderer.render(prepared, response, self._subrequest)
                prepared, provenance = prepared.after(response, provenance)
            if response.ok:
                page = prepared.page_of(response, self._max_bytes, url if redirects else "")
                if isinstance(page, Resource):
                    page.provenance = provenance
                    return page
                response = page
            if (target := self._session.redirect(request, response, redirects)) is None:
                raise response.status_error()
            self._session.check_for_login(url, target)
            request, redirects = target, redirects + 1

    async def log_in(self, login: Login, *, again: bool, in_browser: bool) -> Profile | None:
        """Return what it has left in the browser, if it was made there. Raises `LoginError`."""
        exchange = login.exchange(again=again)
        with suppress(StopIteration):
            request = next(exchange)
            while True:
                response = await self._to_the_end(request)
                form = self._session.prepare(Request(response.url))
                prepared = logging_in(form, login, again=again)
                if in_browser and needs_rendering(prepared, response):
                    return await self._log_in_browser(login, prepared, response)
                request = exchange.send(response)
        return None

    async def _log_in_browser(
        self, login: Login, prepared: PreparedRequest, form: Response
    ) -> Profile:
        try:
            answer = await self._renderer.render(prepared, form, self._subrequest)
        except PageError as error:
            raise LoginError(f"cannot log in at {login.url}: {error}") from None
        assert isinstance(answer, LoggedIn)
        answer.profile.add_to(self._session.jar)
        return answer.profile

    async def _to_the_end(self, request: Request) -> Response:
        for redirects in count():
            response = await self._send(self._session.prepare(request))
            if (target := self._session.redirect(request, response, redirects)) is None:
                break
            request = target
        return response

    async def _subrequest(
        self, request: Request, initiator: str, begin: Callable[[], None]
    ) -> Response:
        begin()
        return await self._send(self._session.prepare(request, initiator))

    async def _send(self, prepared: PreparedRequest) -> Response:
        proxies = self._session.proxies
        try:
            async with self._turns:
                response = await self._download(prepared)
        except NotSent as error:
            if not proxies.note(prepared.proxy, error):
                raise
            return await self._send(prepared._replace(proxy=proxies.for_url(prepared.request.url)))
        self._session.accept(response.url, response.set_cookies)
        return response


@asynccontextmanager
async def open_fetcher(
    session: Session,
    options: RequestOptions,
    transport: httpx.AsyncBaseTransport | None,
    browser: Chromium | None,
) -> AsyncIterator[Fetcher]:
    """A transport or a browser that is given stays open."""
    settings = options.for_downloader()
    async with (
        open_downloader(settings, transport) as download,
        nullcontext(browser) if browser else aclosing(Chromium()) as chromium,
    ):
        yield Fetcher(session, download, Renderer(chromium, settings), options.max_bytes)
