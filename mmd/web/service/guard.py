"""Decides who may ask, before any route sees the request."""

import asyncio
import re
from contextlib import nullcontext
from hmac import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mmd.errors import Refusal
from mmd.net.addresses import name_of
from mmd.net.session import USER_AGENT
from mmd.web.service.replies import error_reply
from mmd.web.service.settings import ServiceSettings, is_loopback

# What a studied page's styles and pictures are fetched as. The service never answers it.
PAGE_AGENT = f"{USER_AGENT} (for a page in the studio)"
# Each may hold a whole page in memory. Further ones wait, unread.
_MOST_POSTS = 128
_HOST = re.compile(r"(?:(?P<address>\[[\da-f:.]+\]|[\d.]+)|[\w.-]+)(?::\d{1,5})?", re.ASCII)
_DEFAULT_HEADERS = {
    "content-security-policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, settings: ServiceSettings) -> None:
        self._app = app
        self._token = settings.token
        self._names = {name.lower() for name in (settings.host, *settings.allowed_hosts)}
        self._posts = asyncio.Semaphore(_MOST_POSTS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        has_replied = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_replied
            if message["type"] == "http.response.start":
                has_replied = True
                headers = MutableHeaders(scope=message)
                for name, value in _DEFAULT_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        try:
            self._check(request)
        except Refusal as refusal:
            return await error_reply(request, refusal)(scope, receive, send_with_headers)
        try:
            async with self._posts if request.method == "POST" else nullcontext():
                await self._app(scope, receive, send_with_headers)
        except asyncio.CancelledError:  # The server would answer in plain text, and log a fault.
            if not has_replied:
                stopping = Refusal(503, "stopping", "the service is stopping; ask again later")
                await error_reply(request, stopping)(scope, receive, send_with_headers)

    def _check(self, request: Request) -> None:
        host = request.headers.get("host", "").lower()
        if not self._is_ours(host):
            message = f"this service is not known as '{host}'; its operator can add --allow-host"
            raise Refusal(403, "bad host", message)
        path = request.scope["path"]
        if path != "/" and _is_foreign(request, host):
            raise Refusal(403, "bad origin", "pages of other sites may not use this service")
        if not self._token:
            if request.client and not is_loopback(request.client.host):
                raise Refusal(403, "not local", "without a token, only this machine is served")
        elif path.startswith(("/api/", "/studio/")) and not self._has_token(request):
            message = "send the service's token as 'Authorization: Bearer TOKEN'"
            raise Refusal(401, "bad token", message)

    def _is_ours(self, host: str) -> bool:
        """A stranger can point a name at this machine (DNS rebinding), but not an address."""
        if not (match := _HOST.fullmatch(host)):
            return False
        name = name_of(host)
        return is_loopback(name) or name in self._names or bool(self._token and match["address"])

    def _has_token(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        is_right = compare_digest(given.strip().encode(), (self._token or "").encode())
        return is_right and scheme.lower() == "bearer"


def _is_foreign(request: Request, host: str) -> bool:
    """Browsers send no Origin with a plain GET, but do say which site it is for."""
    headers = request.headers
    return (
        headers.get("origin") not in (None, f"http://{host}", f"https://{host}")
        or headers.get("sec-fetch-site") in ("cross-site", "same-site")
        or headers.get("user-agent") == PAGE_AGENT
    )
