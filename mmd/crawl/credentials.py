"""Headers, passwords and cookies, and the origins that may be sent each."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes

from mmd import urls
from mmd.crawl.addresses import host_of, origin_of, without_userinfo
from mmd.crawl.options import Options
from mmd.errors import UsageError

if TYPE_CHECKING:
    from mmd.crawl.cookies import CookieJar

# Any other header may be a secret.
_FOR_EVERYONE = frozenset({"user-agent", "accept", "accept-language", "from"})
_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


class Credentials:
    """Held in memory by the one process that decides on requests; never stored or shown."""

    def __init__(self, options: Options) -> None:
        given = {name.lower(): value.strip() for name, value in options.headers.items()}
        given.pop("accept-encoding", None)  # One copied from a browser offers what we cannot read.
        if options.user_agent:
            given["user-agent"] = options.user_agent
        self._jar: CookieJar | None = None
        if not isinstance(options.cookies, Mapping):
            self._open_jar().load(options.cookies)
        elif options.cookies:
            pairs = [f"{name}={value}" for name, value in options.cookies.items()]
            given["cookie"] = "; ".join(filter(None, [given.get("cookie"), *pairs]))
        for name, value in given.items():
            if not _NAME.fullmatch(name):
                raise UsageError("a header's name has a character that HTTP does not allow")
            if _CONTROL.search(value):
                raise UsageError(f"the {name} header has a line break or a control character")
        self.user_agent = given.get("user-agent")
        self._all = given
        self._public = {name: given[name] for name in given if name in _FOR_EVERYONE}
        self._passwords: dict[str, str] = {}

    def note_password(self, typed_url: str) -> None:
        """Keep the `user:password@` of a URL that the user gave, for that origin alone."""
        url = urls.normalize(typed_url)
        if userinfo := host_of(url).rpartition("@")[0]:
            pair = unquote_to_bytes(userinfo if ":" in userinfo else f"{userinfo}:")
            self._passwords[origin_of(without_userinfo(url))] = f"Basic {b64encode(pair).decode()}"

    def headers(self, url: str, *, named: bool) -> dict[str, str]:
        """Return what to send to `url`. `named`: the user's own input has its origin."""
        headers = self._all if named else self._public
        if self._passwords and (password := self._passwords.get(origin_of(url))):
            headers = {**headers, "authorization": password}
        if self._jar and (cookie := self._jar.header(url, headers.get("cookie", ""))):
            headers = {**headers, "cookie": cookie}
        return headers

    def accept_cookies(self, url: str, set_cookies: list[str]) -> None:
        if set_cookies:
            self._open_jar().accept(url, set_cookies)

    def _open_jar(self) -> CookieJar:
        from mmd.crawl.cookies import CookieJar

        self._jar = self._jar or CookieJar()
        return self._jar


def origins_vouched_for(url: str) -> set[str]:
    """Naming an origin names its secure twin too, since so many sites redirect there."""
    origin = origin_of(url)
    host = host_of(url)
    has_port = ":" in host.rpartition("]")[2]
    return {origin} if has_port else {origin, f"https://{host}"}
