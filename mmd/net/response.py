"""What a server answered, and the page that it amounts to."""

import time
from collections.abc import Iterable
from datetime import UTC, datetime
from http import HTTPStatus

from mmd.errors import PageError
from mmd.extraction import walls
from mmd.extraction.resource import Resource
from mmd.masking import masked
from mmd.net.compression import GZIP_MAGIC, gunzip

BODIES_A_PAGE = 4  # All of a page's replies together may be this many times the limit for one.
FRAMING = ("content-length", "transfer-encoding")
OF_THE_WIRE = ("content-encoding", *FRAMING)
_SECRET_WORDS = "cookie authoriz authentication token api-key session csrf xsrf".split()
_OF_THE_CONNECTION = ("connection", "keep-alive", *FRAMING)
_RATE_LIMITS = [
    (f"{prefix}-remaining", f"{prefix}-reset")
    for prefix in ("x-ratelimit", "ratelimit", "x-rate-limit")
]
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Response:
    """One whole response. Header names are in lower case; values have a character for each byte."""

    def __init__(
        self,
        url: str,
        status: int = 200,
        headers: Iterable[tuple[str, str]] = (),
        body: bytes = b"",
        fetched_at: datetime | None = None,
    ) -> None:
        self.url = url
        self.status = status
        self.raw_headers = list(headers)  # In order, with repeats.
        self.headers = dict(self.raw_headers)
        self.body = body  # Inflated.
        self.raw_body = b""  # As it was sent.
        self.fetched_at = fetched_at or datetime.now(UTC)
        self.warnings: list[str] = []
        self.route = ""  # Of its page: a fragment such as `#/books`.
        self.attachments: list[bytes] = []  # The JSON replies that a rendered page has captured.
        self.attachment_urls: list[str] = []
        self.wall: str | None = None  # What `status_error` has found behind the status.

    @property
    def ok(self) -> bool:
        # 206 is part of a page, and no part was asked for.
        return 200 <= self.status < 300 and self.status != 206

    @property
    def set_cookies(self) -> list[str]:
        return [value for name, value in self.raw_headers if name == "set-cookie"]

    @property
    def wait(self) -> float:
        """The seconds until the server will take another request, if it says so."""
        if self.status >= 400 and (seconds := self._seconds_until("retry-after")):
            return seconds
        for remaining, reset in _RATE_LIMITS:
            if self.headers.get(remaining) in ("0", "0.0"):
                return self._seconds_until(reset)
        return 0.0

    def _seconds_until(self, header: str) -> float:
        """Some count from now, and some give a date, or the seconds or milliseconds since 1970."""
        text = self.headers.get(header, "").strip()
        time_given = float(text) if text.replace(".", "", 1).isdecimal() else timestamp(text) or 0.0
        time_given /= 1000 if time_given > 1e12 else 1
        if time_given < 1e9 and text[:1].isdecimal():
            return time_given
        # It is by the server's clock, which may not agree with ours.
        return max(0.0, time_given - (timestamp(self.headers.get("date", "")) or time.time()))

    def headers_to_store(self) -> list[tuple[str, str]]:
        """Leave out credentials, and what describes the connection and not the page."""
        return [
            (name, value)
            for name, value in self.raw_headers
            if name not in _OF_THE_CONNECTION and not any(word in name for word in _SECRET_WORDS)
        ]

    def masked(self, secrets: dict[str, str]) -> "Response":
        """Return what may be archived. An API often repeats a key in its body and its headers."""
        if not secrets:
            return self
        body = masked(self.body, secrets)
        is_same = body == self.body
        headers = [
            (k, masked(v, secrets)) for k, v in self.raw_headers if is_same or k not in OF_THE_WIRE
        ]
        copy = Response(masked(self.url, secrets), self.status, headers, body, self.fetched_at)
        copy.raw_body, copy.warnings = self.raw_body if is_same else body, self.warnings
        copy.route, copy.attachments = masked([self.route, self.attachments], secrets)
        return copy

    def status_error(self) -> PageError:
        phrase = _PHRASES.get(self.status, "")
        message = f"HTTP {self.status} {phrase}".rstrip()
        if self.status in (401, 403, 405, 429, 503):
            self.wall = self.wall or walls.behind_status(self.body, self.headers)
        return PageError(f"HTTP {self.status}", f"{message}: {self.wall}" if self.wall else message)


def to_resource(response: Response, max_bytes: int) -> Resource:
    """Return the page, whether it came from the network, a file, an archive or an upload."""
    if not response.ok:
        raise response.status_error()
    body, content_type = response.body, response.headers.get("content-type", "")
    if body.startswith(GZIP_MAGIC):
        body, content_type = gunzip(body, max_bytes), "" if "gzip" in content_type else content_type
    resource = Resource(body, response.url, content_type, response.fetched_at)
    resource.status, resource.headers = response.status, dict(response.headers)
    if len(response.headers) < len(response.raw_headers):
        for name in ("link", "x-robots-tag"):  # The lists that servers send a line at a time.
            if values := [value for other, value in response.raw_headers if other == name]:
                resource.headers[name] = "\n".join(values)
    resource.warnings += response.warnings
    resource.attachments, resource.attachment_urls = response.attachments, response.attachment_urls
    return resource


def is_html(response: Response) -> bool:
    kind = Resource(response.body, content_type=response.headers.get("content-type")).mime_type
    return kind in ("text/html", "application/xhtml+xml")


def timestamp(http_date: str) -> float | None:
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(http_date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
