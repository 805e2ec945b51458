"""A fetched or saved page, with each of its parsed forms made on first use."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from mmd import urls
from mmd.extraction import html

T = TypeVar("T")

_CHARSET = re.compile(r"""charset\s*=\s*["']?([^\s;"']+)""", re.IGNORECASE)


class Resource:
    """What a parser reads. `url` is empty for a saved page whose address is not known."""

    def __init__(
        self,
        body: bytes | str,
        url: str = "",
        content_type: str | None = None,
        fetched_at: datetime | None = None,
    ) -> None:
        self.body = body
        self.url = url
        self.content_type = content_type or ""
        self.fetched_at = fetched_at
        self.warnings: list[str] = []
        self._derived: dict[object, Any] = {}

    @property
    def charset(self) -> str | None:
        match = _CHARSET.search(self.content_type)
        return match[1] if match else None

    @cached_property
    def html(self) -> html.Document:
        return html.parse(self.body, self.charset)

    @cached_property
    def base_url(self) -> str:
        base = self.html.select_one("base[href]")
        return (base and urls.resolve(self.url, base.attr("href") or "")) or self.url

    def resolve(self, reference: str) -> str | None:
        """Make a link absolute as a browser would. With no page URL, a relative one is kept."""
        return urls.resolve(self.base_url, reference) or (None if self.base_url else reference)

    def warn(self, message: str) -> None:
        """Add an entry to the record's `_warnings`."""
        if message not in self.warnings:
            self.warnings.append(message)

    def derived(self, make: Callable[[Resource], T]) -> T:
        """Return `make(self)`, computed once for this page."""
        if make not in self._derived:
            self._derived[make] = make(self)
        value: T = self._derived[make]
        return value
