"""Sends one request, within the limits on time and size.

A downloader is a chain of links, each around the next: the cache, then the network. Redirects,
retries and robots.txt are not links, or they would not hold across a crawl's workers.
"""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import lru_cache, partial
from typing import TypeAlias

import httpx

from mmd.errors import Cause, NotSent, PageError
from mmd.net.addresses import host_of, is_plainly_private
from mmd.net.compression import ACCEPT_ENCODING, decode, too_large
from mmd.net.options import DownloaderOptions
from mmd.net.response import Response
from mmd.net.session import USER_AGENT, PreparedRequest
from mmd.net.transport import CurlTransport, default_transport, refusal
from mmd.request import HTTP_TOKEN

# Returns the response, whatever its status, or raises `PageError`: a `NotSent` if it is certain
# that the server never saw the request.
Downloader: TypeAlias = Callable[[PreparedRequest], Awaitable[Response]]

_HEADERS = {
    "user-agent": USER_AGENT,
    "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "accept-encoding": ACCEPT_ENCODING,
}
_LINE_BREAK = re.compile(r"[\0\r\n]")
_ORIGIN_AND_TARGET = re.compile(r"(https?://[^/]+)(/[!\"$-~]{0,8000})")
_parsed = lru_cache(maxsize=1024)(httpx.URL)
# What a transport of the caller's raises before it has written anything.
_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


@asynccontextmanager
async def open_downloader(
    options: DownloaderOptions, transport: httpx.AsyncBaseTransport | None = None
) -> AsyncIterator[Downloader]:
    """A `transport` that is given stays the caller's to close."""
    async with AsyncExitStack() as stack:
        transport = transport or await stack.enter_async_context(default_transport(options))
        download: Downloader = partial(_download, transport, options)
        if options.cache:
            from mmd.net.cache import Cache

            download = Cache(download, options.cache, options.max_bytes).send
        yield download


async def _download(
    transport: httpx.AsyncBaseTransport, options: DownloaderOptions, prepared: PreparedRequest
) -> Response:
    url, limit = prepared.request.url, prepared.max_bytes or options.max_bytes
    host = host_of(url)
    if prepared.public_only and is_plainly_private(host):
        raise refusal(host)
    request = _to_httpx(prepared, limit, takes_targets=isinstance(transport, CurlTransport))
    try:
        async with asyncio.timeout(options.timeout):
            return await _read(url, await transport.handle_async_request(request), limit)
    except (httpx.HTTPError, OSError) as error:
        is_unsent = isinstance(error, _UNSENT) or request.extensions.get("unsent")
        kind = NotSent if is_unsent else PageError
        if isinstance(error, TimeoutError | httpx.TimeoutException):
            raise kind(Cause.TIMEOUT, f"no whole reply within {options.timeout:g} s") from None
        reason = str(error) or type(error).__name__
        raise kind(Cause.CONNECTION, f"the connection to {host} failed: {reason}") from error


def _to_httpx(prepared: PreparedRequest, limit: int, takes_targets: bool) -> httpx.Request:
    url, method, _, body, _ = prepared.request
    headers = {"host": host_of(url), **_HEADERS, **prepared.headers}
    if body:
        headers["content-length"] = str(len(body))
    # Wrappers and pages give headers too, and libcurl writes whatever it is given.
    are_tokens = all(map(HTTP_TOKEN.fullmatch, [method, *headers]))
    if not are_tokens or _LINE_BREAK.search("".join(headers.values())):
        raise NotSent(Cause.BAD_URL, "the method or a header has a character that HTTP forbids")
    extensions: dict[str, object]
    extensions = {"public_only": prepared.public_only, "proxy": prepared.proxy, "max_bytes": limit}
    # httpx takes as long to parse a URL as libcurl to send it, and this one is spelt already.
    if parts := takes_targets and _ORIGIN_AND_TARGET.fullmatch(url):
        extensions["target"] = parts[2].encode()
    try:
        request = httpx.Request(
            method,
            _parsed(parts[1]) if parts else url,
            headers=[(k.encode(), v.encode(errors="surrogateescape")) for k, v in headers.items()],
            stream=httpx.ByteStream(body),
            extensions=extensions,
        )
    except (httpx.InvalidURL, UnicodeError) as error:
        raise NotSent(Cause.BAD_URL, str(error)) from None
    request.read()
    return request


async def _read(url: str, answer: httpx.Response, limit: int) -> Response:
    # The raw stream: httpx would inflate without a bound, and take half a gzip for a whole.
    stream = answer.stream
    assert isinstance(stream, httpx.AsyncByteStream)
    try:
        chunks, size = [], 0
        async for chunk in stream:
            size += len(chunk)
            if size > limit:
                raise too_large(limit)
            chunks.append(chunk)
    finally:
        await stream.aclose()
    headers = [(k.decode("latin-1").lower(), v.decode("latin-1")) for k, v in answer.headers.raw]
    response = Response(url, answer.status_code, headers)
    response.raw_body, coding = b"".join(chunks), response.headers.get("content-encoding", "")
    try:
        response.body = decode(response.raw_body, coding, limit)
    except PageError:
        if response.ok:  # A redirect or an error is usable without its body.
            raise
    return response
