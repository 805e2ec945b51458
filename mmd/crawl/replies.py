"""What a server answered, and what that means for the page that was asked for."""

import time
from datetime import UTC
from http import HTTPStatus
from string import punctuation
from urllib.parse import quote

from isal import isal_zlib

from mmd.crawl.addresses import web_url, without_userinfo
from mmd.errors import PageError

MAX_BYTES = 64 * 2**20
MAX_REDIRECTS = 10
GZIP_MAGIC = b"\x1f\x8b"
_MAX_MEMBERS = 4096
_MAX_CODINGS = 3
REDIRECTS = frozenset({301, 302, 303, 307, 308})
OF_THE_WIRE = ("content-encoding", "content-length", "transfer-encoding")
# Credentials, and what describes the connection and not the page.
_NEVER_KEPT = (
    "cookie",
    "authoriz",
    "authentication",
    "token",
    "api-key",
    "session",
    "csrf",
    "xsrf",
)
_OF_THE_CONNECTION = ("connection", "keep-alive", "content-length", "transfer-encoding")


class Reply:
    """One HTTP response, whole. `body` is inflated; names in `headers` are in lower case."""

    __slots__ = ("body", "fields", "headers", "status", "url", "wire")

    def __init__(self, url: str, status: int, fields: list[tuple[str, str]], body: bytes) -> None:
        self.url = url
        self.status = status
        self.fields = fields  # In order, with repeats.
        self.headers = dict(fields)
        self.body = body
        self.wire = b""  # The body as it was sent, if that was asked for.

    def fields_to_keep(self) -> list[tuple[str, str]]:
        """Return the headers that may be written to disk."""
        return [
            (name, value)
            for name, value in self.fields
            if name not in _OF_THE_CONNECTION and not any(word in name for word in _NEVER_KEPT)
        ]

    @property
    def set_cookies(self) -> list[str]:
        if "set-cookie" not in self.headers:
            return []
        return [value for name, value in self.fields if name == "set-cookie"]

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks to be left alone for (RFC 9110, 10.2.3)."""
        text = self.headers.get("retry-after", "").strip()
        if text.replace(".", "", 1).isdecimal():
            return float(text)
        until = _timestamp(text)
        # The date is by the server's clock, which may not agree with ours.
        return until and max(0.0, until - (_timestamp(self.headers.get("date", "")) or time.time()))

    def redirect(self, hops: int) -> str | None:
        """Return where this reply leads, after `hops` earlier redirects, or None if it is final."""
        if self.status not in REDIRECTS or "location" not in self.headers:
            return None
        if hops >= MAX_REDIRECTS:
            raise PageError("too many redirects", f"still redirecting after {hops} redirects")
        location = quote(self.headers["location"].encode("latin-1"), safe=punctuation)
        target = web_url(location, self.url)
        if target is None:
            shown = without_userinfo(location)[:200]
            raise PageError("bad redirect", f"redirects to {shown!r}, which is not a web URL")
        return target

    def status_error(self) -> PageError:
        phrase = _PHRASES.get(self.status, "")
        return PageError(f"HTTP {self.status}", f"HTTP {self.status} {phrase}".rstrip())

    @property
    def ok(self) -> bool:
        # 206 is part of a page, and no part was asked for.
        return 200 <= self.status < 300 and self.status != 206


_PHRASES = {status.value: status.phrase for status in HTTPStatus}


def _timestamp(http_date: str) -> float | None:
    from email.utils import parsedate_to_datetime

    try:
        moment = parsedate_to_datetime(http_date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def too_large(limit: int) -> PageError:
    return PageError("too large", f"the body is larger than the limit of {limit:,} bytes")


def decode(body: bytes, content_encoding: str, limit: int) -> bytes:
    """Undo a Content-Encoding, holding no more than `limit` bytes of the result."""
    codings = content_encoding.lower().split(",")
    if len(codings) > _MAX_CODINGS:
        raise PageError("unreadable", f"the body is encoded {len(codings)} times over")
    for coding in reversed(codings):
        coding = coding.strip()
        if coding in ("gzip", "x-gzip"):
            body = gunzip(body, limit)
        elif coding == "deflate":
            # Some servers leave out the zlib header that the name promises.
            has_header = body[:1] and body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
            body = _inflate(body, 15 if has_header else -15, limit)
        elif coding in ("br", "zstd", "compress"):
            raise PageError("unreadable", f"the body is in {coding}, which was not asked for")
    return body


def gunzip(data: bytes, limit: int) -> bytes:
    return _inflate(data, 31, limit)


def _inflate(data: bytes, window_bits: int, limit: int) -> bytes:
    pieces = []
    room, position = limit, 0
    for _ in range(_MAX_MEMBERS):
        inflater = isal_zlib.decompressobj(window_bits)
        while data and not inflater.eof:
            # In slices, since whatever follows a member's end is copied.
            if not (piece := data[position : position + 2**20]):
                raise PageError("cut off", "the compressed body stops before its end")
            position += len(piece)
            try:
                pieces.append(inflater.decompress(piece, room + 1))
            except isal_zlib.error as error:  # type: ignore[misc]
                raise PageError("cut off", f"the compressed body is damaged ({error})") from None
            room -= len(pieces[-1])
            if room < 0:
                raise too_large(limit)
        position -= len(inflater.unused_data)
        if not data.startswith(GZIP_MAGIC, position):
            return b"".join(pieces)
    raise PageError("too large", f"the body has more than {_MAX_MEMBERS:,} gzip members")
