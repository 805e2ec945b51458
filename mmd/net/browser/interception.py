"""Answers every request of one page, through the DevTools protocol.

Playwright's own routing is not used: it hides redirects, and waives CORS for what it answers.
"""

from __future__ import annotations

import asyncio
import time
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from enum import Enum, auto
from http import HTTPStatus
from typing import Any, TypeAlias

from playwright.async_api import CDPSession, Error

from mmd.errors import WORTH_A_RETRY, Cause, PageError
from mmd.net.addresses import host_of, origin_of, web_url
from mmd.net.browser.capture import Capture
from mmd.net.login import Login
from mmd.net.response import BODIES_A_PAGE, OF_THE_WIRE, Response, is_html
from mmd.request import Request

MAX_REQUESTS = 500
_KEPT_BYTES = 32 * 2**20
_MAX_WARNINGS = 10
_DATA = ("XHR", "Fetch")
_CODE = ("Script", "Stylesheet")
# Pictures, fonts, media, beacons and event streams are not fetched. "Other" is a worker's script.
_NEEDED = ("Document", "Preflight", "Other", *_DATA, *_CODE)
_OURS_TO_SET = ("host", "accept-encoding", "connection", *OF_THE_WIRE)

# Makes a request for the page at a URL, following no redirect, or raises `PageError`. It calls its
# last argument when the request's turn has come.
Send: TypeAlias = Callable[[Request, str, Callable[[], None]], Awaitable[Response]]


class Navigation(Enum):
    """What happens when the main frame goes to another page."""

    REDIRECT = auto()  # The page is a redirect to it.
    FOLLOWED = auto()  # It becomes the page.
    LOGIN = auto()  # Likewise, whatever its status.
    REFUSED = auto()


class Traffic:
    """`kept` holds scripts and styles, so that a site is not asked for them with every page.

    Every request is made in the name of `page`, wherever the main frame goes from there.
    """

    def __init__(
        self,
        page: Response,
        send: Send,
        kept: dict[tuple[str, str], Response],
        max_bytes: int,
        capture: str | None,
    ) -> None:
        self.page = self.shown = page
        self._secure_origin = f"https://{host_of(page.url)}"
        self._send = send
        self._kept = kept
        self._room = BODIES_A_PAGE * max_bytes
        self._requests = 0
        self._is_paused = False
        self._answering: set[asyncio.Task[None]] = set()
        self.waiting: set[str] = set()  # Requests whose turn has not come.
        self.running: set[str] = set()
        self.active_at = time.monotonic()
        self.navigation = Navigation.REDIRECT
        self.is_navigating = False
        self.documents = 0  # How many the main frame has been given.
        self.outcome: Response | None = None  # A redirect or a file, in place of the page.
        self.capture = Capture(capture)
        self.login: Login | None = None
        self.guards_password = False  # Whether the page knows it.
        self.login_status = 0  # Of the last post of it; 100 if only a try is known.
        self.failures = 0
        self.error: PageError | None = None
        self.warnings: list[str] = []

    def attach(self, session: CDPSession, main_frame: str) -> None:
        self._session, self._main_frame = session, main_frame

    def pause(self) -> None:
        """Answer no more requests, so that the page can be read as it is."""
        self._is_paused, self.error = True, None

    async def aclose(self) -> None:
        self.pause()
        for task in self._answering:
            task.cancel()
        await asyncio.gather(*self._answering, return_exceptions=True)

    def on_request(self, event: dict[str, Any]) -> None:
        task = asyncio.create_task(self._answer(event))
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)

    async def _answer(self, event: dict[str, Any]) -> None:
        response = None if self._is_paused else await self._response_to(event)
        is_halted = self._is_paused or self.error
        if response is None and is_halted and event["resourceType"] != "Document":
            return  # Told of a failure, the page might show that in place of its list.
        with suppress(Error):  # The page may have given the request up.
            if response is not None and await self._fulfill(event["requestId"], response):
                return
            # This is the one reason that does not put an error page in the page's place.
            command = {"requestId": event["requestId"], "errorReason": "Aborted"}
            await self._session.send("Fetch.failRequest", command)

    async def _fulfill(self, name: str, response: Response) -> bool:
        self.running.add(name)
        try:
            await self._session.send("Fetch.fulfillRequest", _as_command(name, response))
        except Error:  # Chromium may not like a header.
            return False
        finally:
            self.running.discard(name)
            self.active_at = time.monotonic()
        return True

    async def _response_to(self, event: dict[str, Any]) -> Response | None:
        name, kind = event["requestId"], event["resourceType"]
        url = web_url(event["request"]["url"])
        if url is None or kind not in _NEEDED or (kind == "Other" and url.endswith("/favicon.ico")):
            return None
        if kind == "Document" and event["frameId"] == self._main_frame:
            return await self._navigate(url, event)
        if kind == "Document" and origin_of(url) != origin_of(self.shown.url):
            return None  # The page could not read it.
        is_code = kind in _CODE and event["request"]["method"] == "GET"
        key = origin_of(self.page.url), url
        if is_code and key in self._kept:
            return self._kept[key]
        try:
            self.capture.expect(name, url, event.get("redirectedRequestId"))
        except PageError as error:
            self.error = error
        try:
            response = await self._fetch(name, request := _as_request(url, event["request"]))
        except PageError as error:
            self._warn(kind, url, error)
            return None
        if response.status >= 400:
            self._warn(kind, url, response.status_error())
        elif is_code and response.status == 200:
            self._keep(key, response)
        elif kind != "Document":
            self.capture.add(name, request, response)
        return response

    async def _navigate(self, url: str, event: dict[str, Any]) -> Response | None:
        """Answer the main frame. None leaves the page as it is."""
        sent, mode = event["request"], self.navigation
        if not self.documents:
            return self._show(self.page)
        if mode is Navigation.REFUSED:
            problem = f"the page would leave for {url.partition('?')[0][:200]}"
            self.error = PageError(Cause.BROWSER, f"{problem}; for a link, give paging its rule")
            return None
        if mode is Navigation.REDIRECT and url != self.page.url:
            if sent["method"] == "GET":
                target = url + sent.get("urlFragment", "#")  # Or it would inherit the route.
                self.outcome = Response(self.page.url, 302, [("location", target)])
            return None
        try:
            request = _as_request(url, sent)
            is_home = origin_of(url) in (origin_of(self.page.url), self._secure_origin)
            if mode is Navigation.FOLLOWED and not (request.is_idempotent or is_home):
                raise PageError(Cause.FORM, "a POST goes only to the page's own origin")
            self.is_navigating = True
            response = await self._fetch(event["requestId"], request)
            if response.status >= 400 and mode is Navigation.FOLLOWED:
                raise response.status_error()
        except PageError as error:
            if mode is not Navigation.REDIRECT:
                # To retry the page would be to send its forms again.
                cause = Cause.BROWSER if error.cause in WORTH_A_RETRY else error.cause
                self.error = self.error or PageError(cause, _not_loaded(url, error))
            return None
        finally:
            self.is_navigating = False
        if 300 <= response.status < 400 or response.status in (204, 205):
            return response
        if mode is Navigation.FOLLOWED and not is_html(response):
            self.outcome = response
            return None
        return self._show(response)

    def _show(self, response: Response) -> Response:
        """Return it with headers that have Chromium show it, and not save it."""
        self.shown = response
        self.documents += 1
        self.capture.clear()
        headers = [pair for pair in response.raw_headers if pair[0] != "content-disposition"]
        kind, mark, parameters = response.headers.get("content-type", "").partition(";")
        if "html" not in kind.lower():
            kind = "text/html" if is_html(response) else "text/plain"
            headers = [pair for pair in headers if pair[0] != "content-type"]
            headers.append(("content-type", kind + mark + parameters))
        # Chromium puts a page of its own in place of an empty one that has failed.
        return Response(response.url, response.status, headers, response.body or b" ")

    async def _fetch(self, name: str, request: Request) -> Response:
        self._requests += 1
        if self._requests > MAX_REQUESTS:
            self.error = PageError(
                Cause.TOO_MANY_REQUESTS, f"the page made over {MAX_REQUESTS} requests"
            )
        if self.error:
            raise self.error
        login = self.login if self.guards_password else None
        has_password = login is not None and login.is_in(request)
        if login and has_password and not login.may_get_password(request.url):
            problem = f"it would send the password to {host_of(request.url)}, or unencrypted"
            raise PageError(Cause.FORM, problem)
        # A script may hash the password.
        is_try = has_password or (login and login.covers(request.url) and not request.is_idempotent)
        if is_try:
            self.login_status = self.login_status or HTTPStatus.CONTINUE

        def begin() -> None:
            self.waiting.discard(name)
            self.running.add(name)

        self.waiting.add(name)
        try:
            response = await self._send(request, self.page.url, begin)
        finally:
            self.waiting.discard(name)
            self.running.discard(name)
            self.active_at = time.monotonic()
        if has_password and not request.is_idempotent:
            self.login_status = response.status
        self._room -= len(response.body)
        if self._room < 0 and not self._is_paused:
            problem = f"what the page loads is over {BODIES_A_PAGE} times the limit for a body"
            self.error = PageError(Cause.TOO_LARGE, problem)
        return response

    def _keep(self, key: tuple[str, str], response: Response) -> None:
        if "no-store" not in response.headers.get("cache-control", "") and not response.set_cookies:
            self._kept[key] = response
            while sum(len(each.body) + 1024 for each in self._kept.values()) > _KEPT_BYTES:
                del self._kept[next(iter(self._kept))]

    def _warn(self, kind: str, url: str, error: PageError) -> None:
        if kind in (*_DATA, "Script") and error is not self.error:
            self.failures += 1
            warning = _not_loaded(url, error)
            warning = self.login.masked(warning) if self.login else warning
            if warning not in self.warnings and len(self.warnings) < _MAX_WARNINGS:
                self.warnings.append(warning)


def _not_loaded(url: str, error: PageError) -> str:
    """Leave the query out, since a script may have put a token there."""
    address, _, query = url.partition("?")
    why = error.message.replace(f"?{query}", "") if query else error.message
    return f"the page could not load {address[:200]}: {why[:300]}"


def _as_request(url: str, request: dict[str, Any]) -> Request:
    parts = request.get("postDataEntries", [])
    if request.get("hasPostData") and not (parts and all("bytes" in part for part in parts)):
        raise PageError(Cause.BROWSER, "it sends a file or a stream")
    headers = {name.lower(): value for name, value in request["headers"].items()}
    headers = {name: value for name, value in headers.items() if name not in _OURS_TO_SET}
    body = b"".join(b64decode(part["bytes"]) for part in parts)
    return Request(url, request["method"], tuple(headers.items()), body)


def _as_command(name: str, response: Response) -> dict[str, Any]:
    fields = [f"{key}: {value}" for key, value in response.raw_headers if key not in OF_THE_WIRE]
    return {
        "requestId": name,
        "responseCode": response.status,
        "responsePhrase": "-",  # Chromium refuses a status that it has no phrase for.
        "binaryResponseHeaders": b64encode("\0".join(fields).encode("latin-1")).decode(),
        "body": b64encode(response.body).decode(),
    }
