"""The pages that were opened. They are kept in memory, and the browser has a copy of each."""

import hashlib
from datetime import datetime
from typing import Any

import msgspec

from mmd.authoring.examples.saving import without_secrets
from mmd.errors import Refusal, UsageError
from mmd.extraction.resource import Resource

_MOST_PAGES = 500
_MOST_BYTES = 256 * 2**20


class _Copy(msgspec.Struct):
    data: bytes
    is_text: bool
    url: str
    content_type: str
    fetched_at: datetime | None


def packed(page: Resource) -> bytes:
    """Return the browser's copy, which holds no more than a saved example would."""
    page = without_secrets(page)
    is_text = isinstance(page.body, str)
    return msgspec.msgpack.encode(
        _Copy(page.data, is_text, page.url, page.content_type, page.fetched_at)
    )


def unpacked(data: bytes) -> Resource:
    try:
        copy = msgspec.msgpack.decode(data, type=_Copy)
        body = copy.data.decode() if copy.is_text else copy.data
    except (msgspec.DecodeError, UnicodeError):
        raise UsageError("this is no copy of a page") from None
    return Resource(body, copy.url, copy.content_type, copy.fetched_at)


def _id_of(page: Resource) -> str:
    """A page that is opened again or restored has the same id, so the picks on it still hold."""
    page = without_secrets(page)
    return hashlib.sha256(page.url.encode(errors="replace") + b"\0" + page.data).hexdigest()[:24]


class PageStore:
    def __init__(self) -> None:
        self._pages: dict[str, Resource] = {}  # The least recently used is first.

    def add(self, page: Resource) -> dict[str, Any]:
        """Return what the browser knows the page by."""
        self._pages.pop(page_id := _id_of(page), None)
        room = _MOST_BYTES - len(page.body) - sum(len(each.body) for each in self._pages.values())
        while self._pages and (room < 0 or len(self._pages) >= _MOST_PAGES):
            room += len(self._pages.pop(next(iter(self._pages))).body)
        self._pages[page_id] = page
        return {"id": page_id, "url": page.url, "fetched": page.request is not None}

    def __contains__(self, page_id: str) -> bool:
        return page_id in self._pages

    def __getitem__(self, page_id: str) -> Resource:
        if page_id not in self._pages:
            raise Refusal(404, "page gone", "the service no longer has this page: open it again")
        self._pages[page_id] = self._pages.pop(page_id)
        return self._pages[page_id]
