"""Gets the page that a request means: from the web, or from the request itself."""

from contextlib import nullcontext
from datetime import UTC, datetime

from starlette.requests import Request

from mmd import urls
from mmd.crawl.addresses import without_userinfo
from mmd.crawl.replies import GZIP_MAGIC, decode, gunzip
from mmd.crawl.visit import aload
from mmd.errors import PageError, Refusal
from mmd.extraction.resource import Resource
from mmd.web.service.replies import read_body

# What HTTP clients call a body when they are not told. It says nothing about the page.
_UNTOLD_TYPES = ("application/x-www-form-urlencoded", "application/octet-stream")


async def fetch(
    request: Request,
    url: str,
    wrapper: str | None = None,
    *,
    trusted: bool = False,
    user_agent: str | None = None,
    timeout: float | None = None,
) -> Resource:
    """`trusted` is for a host that the operator named: it may be private."""
    state = request.app.state
    chosen = state.repository[wrapper] if wrapper else state.repository.select(url)
    try:
        # Each such visit starts a browser of its own.
        async with state.browsers if chosen.render else nullcontext():
            return await aload(
                url,
                repository=state.repository,
                transport=state.transport,
                wrapper=wrapper,
                trusted=trusted,
                user_agent=user_agent,
                allow_private=state.settings.allow_private,
                max_bytes=state.settings.max_bytes,
                timeout=timeout or state.settings.timeout,
            )
    except PageError as error:
        if error.cause == "private address":
            message = f"{error}; the service fetches such pages only with --allow-private"
            raise Refusal(403, error.cause, message) from None
        raise Refusal(504 if error.cause == "timeout" else 502, error.cause, str(error)) from None


def given(body: bytes | str, url: str | None, content_type: str | None) -> Resource:
    address = without_userinfo(urls.normalize(url)) if url else ""
    return Resource(body, address, content_type, datetime.now(UTC))


async def posted(request: Request, url: str | None) -> Resource:
    """Return the page that is the request's body, gzipped or not."""
    content_type = request.headers.get("content-type", "")
    if content_type.startswith("multipart/form-data"):
        message = "send the page itself as the body, not a form; with curl, --data-binary @FILE"
        raise Refusal(400, "bad request", message)
    limit = request.app.state.settings.max_bytes
    try:
        body = decode(await read_body(request), request.headers.get("content-encoding", ""), limit)
        if body.startswith(GZIP_MAGIC):
            body, content_type = gunzip(body, limit), "" if "gzip" in content_type else content_type
    except PageError as error:
        raise Refusal(413 if error.cause == "too large" else 400, error.cause, str(error)) from None
    return given(body, url, None if content_type.startswith(_UNTOLD_TYPES) else content_type)
