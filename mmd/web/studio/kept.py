"""The pages that were opened, kept in memory."""

import hashlib
from typing import Any

from mmd.errors import Refusal
from mmd.extraction.resource import Resource

_MOST_PAGES = 500
_MOST_BYTES = 256 * 2**20


def id_of(page: Resource) -> str:
    """A page that is opened again has the same id, so the picks on it still hold."""
    return hashlib.sha256(page.url.encode(errors="replace") + b"\0" + page.data).hexdigest()[:24]


class KeptPages:
    def __init__(self) -> None:
        self._pages: dict[str, Resource] = {}  # The least recently used is first.

    def add(self, page: Resource) -> dict[str, Any]:
        """Return what the browser knows the page by."""
        self._pages.pop(page_id := id_of(page), None)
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
