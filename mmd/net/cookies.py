"""Cookies that servers set, and those of a cookies.txt file, by the rules of RFC 6265.

`http.cookiejar` follows older rules, knows no public suffixes, and searches every cookie that it
holds at each request.
"""

import math
import re
import time
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mmd.caching import lazy_pattern
from mmd.errors import UsageError
from mmd.files import StrPath
from mmd.net.addresses import host_of, name_of
from mmd.net.response import timestamp
from mmd.request import HEADER_CONTROL
from mmd.text import decode

_MAX_SITES = 10_000
_MAX_COOKIES_OF_SITE = 300
_MAX_LENGTH = 4096
_SAVED_COOKIE = lazy_pattern(
    r"\.?(?P<domain>[\w.:\[\]-]+)\t(?P<subdomains>TRUE|FALSE)\t(?P<path>[^\t]*)\t"
    r"(?P<secure>TRUE|FALSE)\t(?P<expires>-?\d{1,20})?(?:\.\d*)?\t"
    r"(?P<name>[^\x00-\x1f\x7f]*?)(?:\t(?P<value>[^\x00-\x1f\x7f]*))?",
    re.IGNORECASE,
)


class Cookie(NamedTuple):
    name: str
    domain: str
    path: str
    value: str
    subdomains: bool
    secure: bool
    expires: float
    is_users: bool = False  # From the user's file. It is never stored.

    def matches(self, host: str, path: str, is_secure: bool) -> bool:
        return (
            (host == self.domain or (self.subdomains and host.endswith(f".{self.domain}")))
            and (path == self.path or path.startswith(self.path.removesuffix("/") + "/"))
            and (is_secure or not self.secure)
            and self.expires > time.time()
        )


class CookieJar:
    def __init__(self) -> None:
        # By site, then by name, domain and path. In both, the least recently set comes first.
        self._sites: dict[str, dict[tuple[str, str, str], Cookie]] = {}
        self._changed: set[str] = set()

    def take_changes(self) -> dict[str, list[Cookie]]:
        """Return the servers' cookies of each site that has set any since the last call."""
        sites, self._changed = self._changed, set()
        return {site: [c for c in self._sites[site].values() if not c.is_users] for site in sites}

    def add(self, cookie: Cookie) -> None:
        site = site_of(cookie.domain)
        cookies = self._sites[site] = self._sites.pop(site, {})
        cookies.pop(cookie[:3], None)
        if cookie.expires > time.time():
            cookies[cookie[:3]] = cookie
        if len(cookies) > _MAX_COOKIES_OF_SITE:
            del cookies[next(iter(cookies))]
        if len(self._sites) > _MAX_SITES:
            self._changed.discard(oldest := next(iter(self._sites)))
            del self._sites[oldest]

    def restore(self, cookies: list[Cookie]) -> None:
        """Add those of an earlier run, but none in place of one in the user's file."""
        for cookie in cookies:
            if cookie[:3] not in self._sites.get(site_of(cookie.domain), ()):
                self.add(cookie)

    def accept(self, url: str, set_cookies: list[str]) -> None:
        for line in set_cookies:
            if cookie := _parsed(line, name_of(host_of(url)), _path_of(url)):
                self.add(cookie)
                self._changed.add(site_of(cookie.domain))

    def header(self, url: str) -> str:
        if not self._sites:
            return ""
        host, path = name_of(host_of(url)), _path_of(url)
        cookies = self._sites.get(site_of(host), {}).values()
        found = [each for each in cookies if each.matches(host, path, url.startswith("https"))]
        found.sort(key=lambda cookie: -len(cookie.path))
        return "; ".join(f"{each.name}={each.value}" if each.name else each.value for each in found)

    def load(self, path: StrPath) -> None:
        """Read a file in the Netscape format, as curl and browser extensions write it."""
        for number, line in enumerate(_lines_of(path), 1):
            line = line.strip(" \ufeff").removeprefix("#HttpOnly_")
            if not line.strip() or line.startswith("#"):
                continue
            saved = _SAVED_COOKIE.fullmatch(line)
            if saved is None:  # The message does not quote the line, which may be a secret.
                raise UsageError(f"{path}:{number}: not a cookie in the Netscape format")
            scope = saved["domain"].lower().strip("[]"), saved["path"] or "/"
            subdomains, secure = (
                saved[flag].upper() == "TRUE" for flag in ("subdomains", "secure")
            )
            expires = max(0, int(saved["expires"] or 0)) or math.inf  # 0 and -1: this session.
            self.add(
                Cookie(
                    saved["name"], *scope, saved["value"] or "", subdomains, secure, expires, True
                )
            )


def pairs_of(header: str) -> list[str]:
    return [pair.strip() for pair in header.split(";") if pair.strip()]


def merged(older: str, newer: str) -> str:
    """Return two Cookie headers as one. Where both have a name, the newer value is sent."""
    renewed = {pair.partition("=")[0] for pair in pairs_of(newer)}
    kept = [pair for pair in pairs_of(older) if pair.partition("=")[0] not in renewed]
    return "; ".join(kept + pairs_of(newer))


@lru_cache(maxsize=4096)
def site_of(name: str) -> str:
    """Return the registrable domain of a host's name. An address is a site of its own."""
    is_address = ":" in name or name.rpartition(".")[2].isdecimal()
    return name if is_address else _public_suffixes().privatesuffix(name) or name


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def _parsed(line: str, host: str, path: str) -> Cookie | None:
    """Read a Set-Cookie header (RFC 6265, 5.2 and 5.3)."""
    if len(line) > _MAX_LENGTH or HEADER_CONTROL.search(line):
        return None
    pair, *rest = line.encode("latin-1").decode(errors="surrogateescape").split(";")
    name, _, value = pair.partition("=") if "=" in pair else ("", "", pair)
    given = {k.strip().lower(): v.strip() for k, _, v in (part.partition("=") for part in rest)}
    domain = given.get("domain", "").lower().removeprefix(".")
    if domain and not (f".{host}".endswith(f".{domain}") and site_of(domain) == site_of(host)):
        return None
    own_path = given.get("path", "")
    path = own_path if own_path.startswith("/") else path.rpartition("/")[0] or "/"
    name, value = name.strip(" \t"), value.strip(" \t")
    cookie = Cookie(name, domain or host, path, value, bool(domain), "secure" in given, _end(given))
    return cookie if name or value else None


def _end(attributes: dict[str, str]) -> float:
    if re.fullmatch("-?[0-9]+", max_age := attributes.get("max-age", "")):
        return time.time() + float(max_age)
    expires = timestamp(attributes.get("expires", ""))
    return math.inf if expires is None else expires


def _path_of(url: str) -> str:
    return url[url.index("/", 8) :].partition("?")[0]


def _lines_of(path: StrPath) -> list[str]:
    try:
        text = decode(Path(path).read_bytes())
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    return re.split("\r\n?|\n", text)
