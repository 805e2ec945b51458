"""The JSON replies of a page that its wrapper's `capture` asks for."""

import re

from mmd.errors import Position
from mmd.language import Pattern
from mmd.net.response import Response
from mmd.request import Request

_STARTS_AS_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*+[\[{]")  # APIs give it any content type.
_EMPTY_LIST = re.compile(rb"\[\s*+\]")
_FILLED_LIST = re.compile(rb"\[\s*+[^\]]")
_MOST_EMPTY = 3  # A filter may leave a batch or two empty before the list ends.


class Capture:
    def __init__(self, pattern: str | None) -> None:
        self._pattern = Pattern(pattern, Position("capture", 0)) if pattern else None
        self._replies: dict[str, tuple[str, bytes, bytes] | None] = {}  # By the request's id.

    def expect(self, name: str, url: str, redirected_from: str | None) -> None:
        """Keep a place for a request's reply, if it is wanted. Raises `PageError`."""
        if self._pattern and (redirected_from in self._replies or self._pattern.search(url)):
            self._replies[name] = None

    def add(self, name: str, request: Request, response: Response) -> None:
        if name in self._replies and response.ok and _STARTS_AS_JSON.match(response.body):
            self._replies[name] = request.url, request.body, response.body

    def clear(self) -> None:
        self._replies.clear()

    @property
    def replies(self) -> list[tuple[str, bytes]]:
        """URLs and bodies, in the order of asking. A reply to the same request is there once."""
        return [(url, body) for url, _, body in dict.fromkeys(filter(None, self._replies.values()))]

    @property
    def has_ended(self) -> bool:
        """Whether the last replies have only empty lists. Many pages go on asking for ever."""
        last = self.replies[-_MOST_EMPTY:]
        return len(last) == _MOST_EMPTY and all(
            _EMPTY_LIST.search(body) and not _FILLED_LIST.search(body) for _, body in last
        )
