"""Gets the page that a request means: from the web, or from the request itself."""

from datetime import UTC, datetime

from starlette.requests import Request

from mmd.errors import Cause, PageError, Refusal
from mmd.extraction.resource import Resource
from mmd.net.addresses import given_url
from mmd.net.compression import decode
from mmd.net.response import Response, to_resource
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
    options = state.settings.request_options
    changes = {
        "user_agent": options.user_agent or user_agent,
        "timeout": timeout or options.timeout,
    }
    try:
        page: Resource = await state.visitor.fetch(url, wrapper, trusted=trusted, **changes)
        return page
    except PageError as error:
        if error.cause == Cause.PRIVATE_ADDRESS:
            message = f"{error}; the service fetches such pages only with --allow-private"
            raise Refusal(403, error.cause, message) from None
        raise Refusal(
            504 if error.cause == Cause.TIMEOUT else 502, error.cause, str(error)
        ) from None


def given(body: bytes | str, url: str | None, content_type: str | None) -> Resource:
    return Resource(body, given_url(url), content_type, datetime.now(UTC))


async def posted(request: Request, url: str | None) -> Resource:
    """Return the page that is the request's body, gzipped or not."""
    content_type = request.headers.get("content-type", "")
    if content_type.startswith("multipart/form-data"):
        message = "send the page itself as the body, not a form; with curl, --data-binary @FILE"
        raise Refusal(400, "bad request", message)
    limit = request.app.state.settings.max_bytes
    try:
        body = decode(await read_body(request), request.headers.get("content-encoding", ""), limit)
        told = [] if content_type.startswith(_UNTOLD_TYPES) else [("content-type", content_type)]
        return to_resource(Response(given_url(url), 200, told, body), limit)
    except PageError as error:
        raise Refusal(
            413 if error.cause == Cause.TOO_LARGE else 400, error.cause, str(error)
        ) from None
