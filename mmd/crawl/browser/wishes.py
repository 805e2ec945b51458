"""A request that a page makes, and what of the user's may go with it."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeAlias

from mmd.crawl.addresses import host_of, name_of, origin_of
from mmd.crawl.replies import Reply


class Wish(NamedTuple):
    url: str
    method: str
    headers: dict[str, str]  # The browser's, with names in lower case.
    body: bytes
    page: str  # The URL of the page that makes it.

    @property
    def is_safe(self) -> bool:
        """Whether it does no more than a link could."""
        return self.method in ("GET", "HEAD", "OPTIONS")

    @property
    def may_be_private(self) -> bool:
        """A link may read from a private host that the user named. A stranger may not write."""
        return self.is_safe or name_of(host_of(self.url)) == name_of(host_of(self.page))

    def headers_with(self, ours: Callable[[str], dict[str, str]]) -> dict[str, str]:
        """Add the headers that `ours` gives for its URL.

        A page must not act in the user's name elsewhere, so another origin gets only those
        headers and cookies that the page's own origin gets too.
        """
        given = dict(ours(self.url))
        cookies = _pairs(given.pop("cookie", ""))
        if origin_of(self.url) != origin_of(self.page):
            shared = ours(self.page)
            given = {name: value for name, value in given.items() if shared.get(name) == value}
            cookies = [pair for pair in cookies if pair in _pairs(shared.get("cookie", ""))]
        own = _pairs(self.headers.get("cookie", ""))
        renewed = {pair.partition("=")[0] for pair in own}
        cookies = [pair for pair in cookies if pair.partition("=")[0] not in renewed] + own
        headers = given | self.headers
        return headers | {"cookie": "; ".join(cookies)} if cookies else headers


# Makes the request, following no redirect, or raises `PageError`. It calls its second argument
# when the request's turn has come.
Grant: TypeAlias = Callable[[Wish, Callable[[], object]], Awaitable[Reply]]


def _pairs(cookie_header: str) -> list[str]:
    return [pair.strip() for pair in cookie_header.split(";") if pair.strip()]
