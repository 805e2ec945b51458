"""Cookies that servers set, and those of a cookies.txt file."""

import re
from email.message import Message
from http import cookiejar
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.request import Request

from mmd.crawl.addresses import host_of, name_of
from mmd.crawl.options import StrPath
from mmd.errors import UsageError
from mmd.text import encoding_of

_MAX_SITES = 10_000
_MAX_COOKIES_OF_SITE = 300
_SAVED_COOKIE = re.compile(
    r"\.?(?P<domain>[\w.:\[\]-]+)\t(?P<subdomains>TRUE|FALSE)\t(?P<path>[^\t]*)\t"
    r"(?P<secure>TRUE|FALSE)\t(?P<expires>-?\d{1,20})?(?:\.\d*)?\t"
    r"(?P<name>[^\x00-\x1f\x7f]*)(?:\t(?P<value>[^\x00-\x1f\x7f]*))?",
    re.IGNORECASE,
)
_POLICY = cookiejar.DefaultCookiePolicy(
    strict_domain=True, strict_ns_domain=cookiejar.DefaultCookiePolicy.DomainStrictNonDomain
)


class CookieJar:
    """A jar for each site, since the standard one searches all that it holds at every request."""

    def __init__(self) -> None:
        self._sites: dict[str, cookiejar.CookieJar] = {}  # The least recently set comes first.

    def load(self, path: StrPath) -> None:
        """Read a file in the Netscape format, as curl and browser extensions write it."""
        for number, line in enumerate(_lines_of(path), 1):
            line = line.strip(" \ufeff").removeprefix("#HttpOnly_")
            if not line.strip() or line.startswith("#"):
                continue
            match = _SAVED_COOKIE.fullmatch(line)
            if match is None:  # The message does not quote the line, which may be a secret.
                raise UsageError(f"{path}:{number}: not a cookie in the Netscape format")
            self._jar_of(match["domain"].lower()).set_cookie(_cookie(match))

    def accept(self, url: str, set_cookies: list[str]) -> None:
        headers = Message()
        for value in set_cookies:
            if value.isascii() and value.replace("\t", " ").isprintable() and len(value) <= 4096:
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


def _lines_of(path: StrPath) -> list[str]:
    try:
        data = Path(path).read_bytes()
        text = data.decode(encoding_of(data))
    except UnicodeError:
        raise UsageError(f"{path} is not a cookies.txt file: it is not UTF-8 text") from None
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    return re.split("\r\n?|\n", text)


def _cookie(saved: re.Match[str]) -> cookiejar.Cookie:
    """The standard reader wants one exact first line, and quotes a bad line, value and all."""
    domain, subdomains = saved["domain"].lower(), saved["subdomains"].upper() == "TRUE"
    if "." not in domain:
        domain += ".local"  # As the standard jar spells a name without a dot.
    name, value = saved["name"], saved["value"] or ""
    return cookiejar.Cookie(
        version=0,
        name=name or value,
        value=value if name else None,
        port=None,
        port_specified=False,
        domain=f".{domain}" if subdomains else domain,
        domain_specified=subdomains,
        domain_initial_dot=subdomains,
        path=saved["path"] or "/",
        path_specified=False,
        secure=saved["secure"].upper() == "TRUE",
        expires=max(0, int(saved["expires"] or 0)) or None,  # 0 and -1 mean "this session".
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )


def _site(name: str) -> str:
    return ".".join(name.removesuffix(".local").split(".")[-2:])
