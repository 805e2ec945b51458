"""Cookies that servers set, and those of a cookies.txt file."""

from email.message import Message
from http import cookiejar
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.request import Request

from mmd.crawl.addresses import host_of, name_of
from mmd.crawl.options import StrPath
from mmd.errors import UsageError

_MAX_SITES = 10_000
_MAX_COOKIES_OF_SITE = 300
_POLICY = cookiejar.DefaultCookiePolicy(
    strict_domain=True, strict_ns_domain=cookiejar.DefaultCookiePolicy.DomainStrictNonDomain
)


class CookieJar:
    """A jar for each site, since the standard one searches all that it holds at every request."""

    def __init__(self) -> None:
        self._sites: dict[str, cookiejar.CookieJar] = {}  # The least recently set comes first.

    def load(self, path: StrPath) -> None:
        """Read a file in the Netscape format, as curl and browser extensions write it."""
        saved = cookiejar.MozillaCookieJar()
        try:
            saved.load(str(Path(path)), ignore_discard=True, ignore_expires=True)
        except (cookiejar.LoadError, UnicodeError):
            raise UsageError(f"{path} is not a cookies.txt file in the Netscape format") from None
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}") from None
        for cookie in saved:
            cookie.expires = cookie.expires or None  # These files write 0 for "this session".
            if cookie.domain == "localhost":
                cookie.domain += ".local"  # As the standard jar spells a name without a dot.
            self._jar_of(cookie.domain.removesuffix(".local")).set_cookie(cookie)

    def accept(self, url: str, set_cookies: list[str]) -> None:
        headers = Message()
        for value in set_cookies:
            if value.isascii() and len(value) <= 4096:
                headers["Set-Cookie"] = value
        response: Any = SimpleNamespace(info=lambda: headers)
        jar = self._jar_of(name_of(host_of(url)))
        jar.extract_cookies(response, Request(url))
        for cookie in list(jar)[:-_MAX_COOKIES_OF_SITE]:
            jar.clear(cookie.domain, cookie.path, cookie.name)

    def header(self, url: str, given: str) -> str:
        """Return the Cookie header for `url`: the user's `given` pairs, updated by the server's."""
        jar = self._sites.get(_site(name_of(host_of(url))))
        if jar is None:
            return given
        request = Request(url)
        jar.add_cookie_header(request)
        pairs = [pair for pair in request.get_header("Cookie", "").split("; ") if pair]
        renewed = {pair.partition("=")[0] for pair in pairs}
        kept = [pair.strip() for pair in given.split(";") if pair.strip()]
        return "; ".join([pair for pair in kept if pair.partition("=")[0] not in renewed] + pairs)

    def _jar_of(self, name: str) -> cookiejar.CookieJar:
        site = _site(name)
        jar = self._sites.pop(site, None)
        self._sites[site] = cookiejar.CookieJar(_POLICY) if jar is None else jar
        if len(self._sites) > _MAX_SITES:
            del self._sites[next(iter(self._sites))]
        return self._sites[site]


def _site(name: str) -> str:
    return ".".join(name.removesuffix(".local").split(".")[-2:])
