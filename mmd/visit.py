"""One page, from the web or from disk. A visit is not a crawl: it reads no robots.txt."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from mmd.errors import LOGIN_WALLS, InvalidURL, LoginError, PageError, UsageError, require_type
from mmd.extraction.resource import Resource
from mmd.files import StrPath
from mmd.net.addresses import given_url, origin_of, web_url, without_password
from mmd.net.options import RequestKeywords, RequestOptions
from mmd.repository import Repository, given_or_builtin
from mmd.sources.saved import read_saved
from mmd.sources.seeds import source_url
from mmd.urls import route_of

if TYPE_CHECKING:
    import asyncio

    import httpx

    from mmd.metadata import Metadata
    from mmd.net.browser.chromium import Chromium
    from mmd.net.browser.profile import Profile
    from mmd.net.session import Session
    from mmd.semantics import Actions


def extract(
    source: StrPath,
    *,
    url: str | None = None,
    content_type: str | None = None,
    wrapper: str | None = None,
    repository: Repository | None = None,
    actions: Actions | None = None,
    transport: httpx.AsyncBaseTransport | None = None,
    **options: Unpack[RequestKeywords],
) -> Metadata:
    """Return the record of one page: a URL, or a saved file whose address is `url`.

    Follows no links. Raises `PageError` if the page gives no record.
    """
    cure = "give a URL or a path. Repository.extract takes a page, and mmd.crawl a list"
    require_type("the source", source, str | os.PathLike, cure)
    if isinstance(source, str) and source.lstrip().startswith("<") and ">" in source:
        raise UsageError(f"the source is markup: {cure}")
    repository = given_or_builtin(repository, actions)
    visitor = Visitor(repository, RequestOptions.from_keywords("mmd.extract", options), transport)
    page = visitor.load(source, url, content_type, wrapper)
    return repository.extract(page, wrapper=wrapper, actions=actions)


class Visitor:
    """Visits have nothing in common but a login, which is made when the first needs it."""

    def __init__(
        self,
        repository: Repository,
        options: RequestOptions,
        transport: httpx.AsyncBaseTransport | None = None,
        browser: Chromium | None = None,
    ) -> None:
        self.options = options
        self._repository = repository
        self._transport = transport
        self._browser = browser
        self._logged_in: Session | None = None
        self._profile: Profile | None = None
        self._refusal: LoginError | None = None
        self._logging_in: asyncio.Lock | None = None

    def check_inputs(self, sources: Iterable[StrPath]) -> None:
        """Raise `UsageError` if they name several sites, and each would be sent a secret."""
        from mmd.net.session import Session

        session = Session(self.options, self._repository, None)
        for url in filter(None, map(source_url, sources)):
            session.check_input(url)

    def load(
        self,
        source: StrPath,
        url: str | None = None,
        content_type: str | None = None,
        wrapper: str | None = None,
    ) -> Resource:
        """Return the page at `source`: a URL, or a saved file that may be gzipped.

        `url` and `content_type` replace what is known of the page.
        """
        url = given_url(url)
        if address := source_url(source):
            from mmd.processes.loops import run_apart

            page = run_apart(self.fetch(address, wrapper))
            page.url, page.content_type = url or page.url, content_type or page.content_type
        elif self.options.render:
            raise UsageError(
                "--render needs a URL: a saved page has no origin to run its scripts in"
            )
        else:
            page = read_saved(source, url, content_type, self.options.max_bytes)
        page.markdown = self.options.markdown
        return page

    async def fetch(
        self, url: str, wrapper: str | None = None, *, trusted: bool = True, **changes: Any
    ) -> Resource:
        """Fetch `url`, with `changes` to the options. It never reads a file. Raises `PageError`.

        A URL that is not `trusted`, since a stranger chose it, gets no private address, and no
        secret unless the user has named its site.
        """
        import asyncio

        from mmd.net.fetcher import open_fetcher
        from mmd.net.session import Session

        if (first := web_url(url)) is None:
            raise InvalidURL(f"{without_password(url)!r} is not an http or https URL")
        options = replace(self.options, **changes) if changes else self.options
        session, login = Session(options, self._repository, wrapper), options.login
        session.take_password(url)
        if trusted or session.has_credentials_for(first):
            session.named.add([origin_of(first)], may_be_private=trusted)
        async with open_fetcher(session, options, self._transport, self._browser) as fetcher:

            async def read(profile: Profile | None) -> Resource:
                return await fetcher.page(first + route_of(url), profile)

            if not (login and (trusted or login.covers(first))):
                return await read(None)
            session.named.add([origin_of(login.url)])
            self._logging_in = self._logging_in or asyncio.Lock()
            if earlier := self._logged_in:
                session.jar = earlier.jar
                try:
                    return await read(self._profile)
                except PageError as error:
                    if error.cause not in LOGIN_WALLS:
                        raise
            async with self._logging_in:
                if self._refusal:
                    raise self._refusal
                if self._logged_in is earlier:
                    try:
                        self._profile = await fetcher.log_in(
                            login, again=bool(earlier or options.cookies), in_browser=options.render
                        )
                    except LoginError as error:
                        self._refusal = error
                        raise
                    self._logged_in = session
                elif self._logged_in:
                    session.jar = self._logged_in.jar
            return await read(self._profile)
