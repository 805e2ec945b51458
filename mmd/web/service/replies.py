"""Reading requests and writing replies, errors included, as JSON."""

import asyncio
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from mmd.errors import InvalidURL, MmdError, PageError, Refusal, WrapperError, did_you_mean

T = TypeVar("T")


def json_reply(value: object, status: int = 200) -> Response:
    """`value` may be bytes that are JSON already."""
    body = value if isinstance(value, bytes) else msgspec.json.encode(value)
    return Response(body, status, media_type="application/json")


def describe_error(error: MmdError) -> dict[str, Any]:
    match error:
        case Refusal():
            return {"cause": error.cause, "message": error.message}
        case PageError():
            partial = {"record": error.record} if error.record else {}
            return {"cause": error.cause, "message": error.message, **partial}
        case WrapperError():
            where = {"line": error.line, "detail": error.detail}
            return {"cause": "bad wrapper", "message": error.message, **where}
    cause = "bad URL" if isinstance(error, InvalidURL) else "bad request"
    return {"cause": cause, "message": str(error)}


def error_reply(request: Request, error: Exception) -> Response:
    headers: Mapping[str, str] = {}
    if isinstance(error, HTTPException):
        headers = error.headers or {}
        message = f"nothing answers {request.method} {request.url.path}; see /api/openapi.json"
        error = Refusal(error.status_code, error.detail.lower(), message)
    elif not isinstance(error, MmdError):
        error = Refusal(500, "internal error", "mmd failed; the service's log has the traceback")
    status = 400
    if isinstance(error, Refusal):
        status = error.status
    elif isinstance(error, PageError | WrapperError):
        status = 422
    reply = json_reply({"error": describe_error(error)}, status)
    reply.headers.update({"www-authenticate": "Bearer"} if status == 401 else headers)
    return reply


def read_query(request: Request, *names: str) -> list[str | None]:
    """Return the parameters' values. Any other is refused: it is most likely a misspelling."""
    for name in request.query_params:
        if name not in names:
            hint = did_you_mean(name, names) or " Is the URL in the query percent-encoded?"
            raise Refusal(400, "bad request", f"there is no parameter '{name}'.{hint}")
    return [request.query_params.get(name) or None for name in names]


async def read_body(request: Request) -> bytes:
    settings = request.app.state.settings
    too_large = Refusal(413, "too large", f"a request may hold {settings.max_bytes:,} bytes")
    if float(request.headers.get("content-length", 0)) > settings.max_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(settings.timeout):
            async for chunk in request.stream():
                body += chunk
                if len(body) > settings.max_bytes:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        message = f"the request did not arrive whole within {settings.timeout:g} s"
        raise Refusal(408, "timeout", message) from None
    return bytes(body)


async def read_json(request: Request, form: type[T]) -> T:
    body = await read_body(request)
    try:
        return msgspec.json.decode(body.removeprefix(BOM_UTF8), type=form)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        message = f"the body is not the JSON that {request.url.path} takes: {error}"
        raise Refusal(400, "bad request", message) from None
