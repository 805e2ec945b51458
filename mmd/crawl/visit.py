"""One page, from the web or from disk. A visit is not a crawl: it reads no robots.txt."""

from __future__ import annotations

import os
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from mmd import urls
from mmd.crawl.addresses import (
    host_of,
    origin_of,
    typed_url,
    web_url,
    without_password,
    without_userinfo,
)
from mmd.crawl.options import Options, RequestKeywords, StrPath
from mmd.crawl.saved import read_saved
from mmd.errors import InvalidURL, UsageError, require_type
from mmd.extraction.resource import Resource

if TYPE_CHECKING:
    import httpx

    from mmd.metadata import Metadata
    from mmd.repository import Repository
    from mmd.semantics import Actions

_SCHEME = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.IGNORECASE)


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
    from mmd.repository import given_or_builtin

    cure = "give a URL or a path. Repository.extract takes a page, and mmd.crawl a list"
    require_type("the source", source, str | os.PathLike, cure)
    if isinstance(source, str) and source.lstrip().startswith("<") and ">" in source:
        raise UsageError(f"the source is markup: {cure}")
    repository = given_or_builtin(repository, actions)
    page = load(
        source,
        url=url,
        content_type=content_type,
        repository=repository,
        transport=transport,
        wrapper=wrapper,
        **options,
    )
    return repository.extract(page, wrapper=wrapper, actions=actions)


def source_url(source: StrPath) -> str | None:
    """Return the URL that `source` means, or None if it is a file. Raises if it is neither."""
    if isinstance(source, str) and _SCHEME.match(source):
        if url := typed_url(source):
            return url
        raise InvalidURL(f"{without_password(source)!r} is not an http or https URL")
    if Path(source).exists():
        return None
    # `example.org/page` could be either, and a misspelt file name must not become a request.
    hint = " If it is a web page, put https:// before it." if typed_url(str(source)) else ""
    raise UsageError(f"{without_password(str(source))}: no such file.{hint}")


def load(
    source: StrPath,
    *,
    url: str | None = None,
    content_type: str | None = None,
    repository: Repository,
    transport: httpx.AsyncBaseTransport | None = None,
    wrapper: str | None = None,
    **options: Unpack[RequestKeywords],
) -> Resource:
    """Return the page at `source`: a URL, or a saved file that may be gzipped.

    `url` and `content_type` replace what is known of the page. Raises `PageError` if the
    server gives no page.
    """
    url = without_userinfo(urls.normalize(url)) if url else None
    address = source_url(source)
    if address is None and options.get("render"):
        raise UsageError("--render needs a URL: a saved page has no origin to run its scripts in")
    if address is None:
        return read_saved(source, url or "", content_type, Options(**options).max_bytes)
    from mmd.crawl.loops import run_apart

    resource = run_apart(
        aload(address, repository=repository, transport=transport, wrapper=wrapper, **options)
    )
    return Resource(
        resource.body,
        url or resource.url,
        content_type or resource.content_type,
        resource.fetched_at,
    )


async def aload(
    url: str,
    *,
    repository: Repository,
    transport: httpx.AsyncBaseTransport | None = None,
    wrapper: str | None = None,
    trusted: bool = True,
    **options: Unpack[RequestKeywords],
) -> Resource:
    """Fetch `url`, following redirects. It never reads a file.

    A redirect reaches a private address only on the host and port of `url`. With
    `trusted=False`, for a URL that a stranger chose, not even those may be private.
    """
    from mmd.crawl.credentials import Credentials, origins_vouched_for
    from mmd.crawl.fetch import Fetcher

    first = web_url(url)
    if first is None:
        raise InvalidURL(f"{without_password(url)!r} is not an http or https URL")
    settings = Options(**options)
    credentials = Credentials(settings)
    credentials.note_password(url)
    fetcher = Fetcher(settings.connection, transport)
    url, hops = first, 0

    def headers_for(url: str) -> dict[str, str]:
        return credentials.headers(url, named=origin_of(url) in origins_vouched_for(first))

    def is_named(url: str) -> bool:
        return trusted and host_of(url) == host_of(first)

    try:
        while True:
            headers = headers_for(url)
            chosen = repository[wrapper] if wrapper else repository.select(url)
            if agent := chosen.user_agent:
                headers = {"user-agent": agent, **headers}
            allowed = settings.allow_private or is_named(url)
            reply = await fetcher.get(url, headers, public_only=not allowed)
            credentials.accept_cookies(url, reply.set_cookies)
            if settings.render or chosen.render:
                from mmd.crawl.browser.visiting import render_visit

                reply = await render_visit(
                    reply, chosen, fetcher, settings, credentials, headers_for, is_named
                )
            target = reply.redirect(hops)
            if target is None:
                break
            url, hops = target, hops + 1
    finally:
        await fetcher.aclose()
    if not reply.ok:
        raise reply.status_error()
    return Resource(reply.body, url, reply.headers.get("content-type"), datetime.now(UTC))
