"""`--cache`: responses kept between runs, a file for each, reused by the rules of RFC 9111."""

import hashlib
import os
import re
import tempfile
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from isal import isal_zlib

from mmd.net.compression import decode, too_large
from mmd.net.response import Response, timestamp
from mmd.net.session import PreparedRequest

_FORMAT = "1"  # A folder's name. Entries of another format are not seen.
_ANY_RELEASE = "mmd/0.1.0"  # Stands for our user agent in names, so that entries outlast upgrades.
_ONE_REQUEST = 10.0  # Seconds.
_MAX_AGE = re.compile(r'(?<![\w-])max-age="?(\d{1,12})')
_OF_THE_BODY = ("content-encoding", "content-type")  # A 304 must not change how it is read.


class _Entry(msgspec.Struct):
    status: int
    fields: list[tuple[str, str]]
    wire: bytes
    stored_at: float  # When it was asked for.
    cookies: str  # A digest of those that were sent for it.
    checksum: int


class Cache:
    """Any number of processes may share the folder. A damaged entry is only a miss."""

    def __init__(
        self, download: Callable[[PreparedRequest], Awaitable[Response]], folder: str, limit: int
    ) -> None:
        self._download = download
        self._folder = Path(folder, _FORMAT)
        self._max_bytes = limit

    async def send(self, prepared: PreparedRequest) -> Response:
        if not prepared.cacheable:
            return await self._download(prepared)
        url, headers = prepared.request.url, {"user-agent": _ANY_RELEASE, **prepared.headers}
        # Cookies are left out of the name, since a site's own differ from run to run.
        others = sorted(item for item in headers.items() if item[0] != "cookie")
        is_get = prepared.request.method == "GET"
        name = _digest(
            url if prepared.request.is_plain else prepared.request.fingerprint,
            prepared.public_only,
            others,
        )
        cookies = _digest(url, headers.get("cookie"))
        path = self._folder / name[:2] / name[2:]
        conditions: dict[str, str] = {}
        if entry := self._read(path):
            kept = dict(entry.fields)
            # With other cookies it may be another's page. Only an ETag can say that it is not.
            if prepared.as_of is not None and _was_current(entry, cookies, prepared.as_of):
                response = self._response(url, entry, entry.fields)
                response.fetched_at = datetime.fromtimestamp(entry.stored_at, UTC)
                return response
            if entry.cookies == cookies:
                if prepared.as_of is None and time.time() < _stale_at(kept, entry.stored_at):
                    return self._response(url, entry, entry.fields)
                conditions["if-modified-since"] = kept.get("last-modified", "")
            conditions["if-none-match"] = kept.get("etag", "")
            conditions = {key: text for key, text in conditions.items() if text and text.isascii()}
        # To other methods, a condition means "act only if", and the answer is never a 304.
        conditions, asked_at = conditions if is_get else {}, time.time()
        response = await self._download(prepared._replace(headers=prepared.headers | conditions))
        if entry and conditions and response.status == 304:
            news = [field for field in response.raw_headers if field[0] not in _OF_THE_BODY]
            renewed = {"age", "date", *(name for name, _ in news)}
            response = self._response(
                url, entry, [f for f in entry.fields if f[0] not in renewed] + news
            )
        if response.ok:
            with suppress(OSError):  # A cache that cannot be written only costs a later request.
                self._write(path, response, cookies, asked_at)
        return response

    def _response(self, url: str, entry: _Entry, fields: list[tuple[str, str]]) -> Response:
        if len(entry.wire) > self._max_bytes:
            raise too_large(self._max_bytes)
        response = Response(url, entry.status, fields)
        response.raw_body = entry.wire
        response.body = decode(
            entry.wire, response.headers.get("content-encoding", ""), self._max_bytes
        )
        return response

    def _read(self, path: Path) -> _Entry | None:
        try:
            entry = msgspec.msgpack.decode(path.read_bytes(), type=_Entry)
        except (OSError, msgspec.DecodeError, UnicodeError):
            return None
        return entry if isal_zlib.crc32(entry.wire) == entry.checksum else None

    def _write(self, path: Path, response: Response, cookies: str, asked_at: float) -> None:
        fields = response.headers_to_store()
        control = ", ".join(value for name, value in fields if name == "cache-control").lower()
        fields = [*(f for f in fields if f[0] != "cache-control"), ("cache-control", control)]
        kept = dict(fields)
        is_reusable = (
            "etag" in kept or "last-modified" in kept or time.time() < _stale_at(kept, asked_at)
        )
        if "no-store" in control or not is_reusable:
            path.unlink(missing_ok=True)
            return
        checksum = isal_zlib.crc32(response.raw_body)
        entry = _Entry(response.status, fields, response.raw_body, asked_at, cookies, checksum)
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, unfinished = tempfile.mkstemp(dir=path.parent, prefix=".")  # For its owner alone.
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(msgspec.msgpack.encode(entry))
            Path(unfinished).replace(path)
        except OSError:
            Path(unfinished).unlink()
            raise


def _was_current(entry: _Entry, cookies: str, moment: float) -> bool:
    """Whether it is the reply that was read at that moment, or a later one to the same request."""
    if abs(moment - entry.stored_at) < _ONE_REQUEST:
        return True
    stale_at = _stale_at(dict(entry.fields), entry.stored_at)
    return entry.cookies == cookies and moment < max(stale_at, entry.stored_at)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _stale_at(headers: Mapping[str, str], asked_at: float) -> float:
    """Return when the reply goes stale. With no stated lifetime, it is stale at once."""
    control = headers.get("cache-control", "")
    if "no-cache" in control or "*" in headers.get("vary", ""):
        return 0.0
    date = timestamp(headers.get("date", "")) or asked_at
    if stated := _MAX_AGE.search(control):
        lifetime = float(stated[1])
    else:
        lifetime = (timestamp(headers.get("expires", "")) or 0.0) - date
    age = headers.get("age", "").partition(",")[0].strip()
    # It is as old as its Date or its Age says, whichever is more (RFC 9111, 4.2.3).
    return min(date, asked_at - (float(age) if age.isdecimal() else 0.0)) + lifetime
