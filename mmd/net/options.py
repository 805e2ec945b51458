"""What a user can set about requests, checked before any is made."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple, Self, TypedDict

from mmd.caching import lazy_pattern
from mmd.errors import NotSent, UsageError, did_you_mean, require_type
from mmd.files import StrPath
from mmd.net.login import Login

MAX_BYTES = 64 * 2**20
HARMLESS_HEADER = lazy_pattern(
    r"accept.*|user-agent|from|referer|origin|dnt|pragma|cache-control|priority|sec-.*"
    r"|x-requested-with|upgrade-insecure-requests|content-type",
    re.IGNORECASE,
)


class DownloaderOptions(NamedTuple):
    """The options that a worker is sent. They hold no header and no cookie."""

    timeout: float = 60.0
    max_bytes: int = MAX_BYTES
    verify: bool | str = True
    cert: str | None = None
    cache: str | None = None


class RequestKeywords(TypedDict, total=False):
    """The fields of `RequestOptions`, as the keyword arguments of `mmd.extract`."""

    headers: Mapping[str, str]
    cookies: Mapping[str, str] | StrPath
    credentials_for: str | Sequence[str]
    login: Login | None
    user_agent: str | None
    proxy: str | Sequence[str] | None
    verify: bool | StrPath
    cert: StrPath | None
    timeout: float
    max_bytes: int
    allow_private: bool
    render: bool
    markdown: bool
    cache: StrPath | None


def at_least(least: float, default: Any) -> Any:
    """Declare a numeric option. It is a whole number if `least` is one."""
    return field(default=default, metadata={"least": least})


@dataclass(frozen=True, kw_only=True, repr=False)
class RequestOptions:
    """docs/crawling.md explains each. None leaves the choice to mmd."""

    headers: Mapping[str, str] = field(default_factory=dict)
    cookies: Mapping[str, str] | StrPath = field(default_factory=dict)
    credentials_for: str | Sequence[str] = ()
    login: Login | None = None
    user_agent: str | None = None
    proxy: str | Sequence[str] | None = None
    verify: bool | StrPath = True
    cert: StrPath | None = None
    timeout: float = at_least(0.001, 60.0)
    max_bytes: int = at_least(1, MAX_BYTES)
    allow_private: bool = False
    render: bool = False
    markdown: bool = False
    cache: StrPath | None = None

    @classmethod
    def from_keywords(cls, caller: str, keywords: Mapping[str, Any]) -> Self:
        known = [option.name for option in fields(cls)]
        for name in keywords.keys() - known:
            hint = did_you_mean(name, known)
            if name == "wrappers":
                hint = " Give repository=mmd.Repository.load(PATH)."
            raise UsageError(f"{caller} has no option '{name}'.{hint}")
        return cls(**keywords)

    def __post_init__(self) -> None:
        for option in fields(self):
            value, least = getattr(self, option.name), option.metadata.get("least")
            if least is None or value is None or (option.name, value) == ("depth", "all"):
                continue
            kind = int if isinstance(least, int) else int | float
            if not isinstance(value, kind) or not least <= value < math.inf:
                number = "a whole number" if kind is int else "a number"
                flag = "--" + option.name.replace("_", "-")
                raise UsageError(f"{flag} must be {number}, {least:g} or more, not {value!r}")
        for proxy in self.proxies:
            from mmd.net.proxies import parse_proxy

            try:
                parse_proxy(proxy)
            except NotSent as error:
                raise UsageError(error.message) from None
        require_type("login", self.login, Login | None, "give mmd.Login(url, user, password)")
        if self.cert or not isinstance(self.verify, bool):
            self._check_certificates()

    @property
    def proxies(self) -> list[str]:
        return list(filter(None, [self.proxy] if isinstance(self.proxy, str) else self.proxy or ()))

    def require_named_sites(self) -> None:
        """For where it is not the user who names the URLs."""
        if not (self.credentials_for or all(map(HARMLESS_HEADER.fullmatch, self.headers))):
            raise UsageError(
                "say which site the headers or cookies are for, with --credentials-for SITE"
            )

    def for_downloader(self) -> DownloaderOptions:
        """Also makes the cache's folder."""
        verify = self.verify if isinstance(self.verify, bool) else str(Path(self.verify).absolute())
        cert = str(Path(self.cert).absolute()) if self.cert else None
        cache = _cache_folder(Path(self.cache)) if self.cache else None
        return DownloaderOptions(self.timeout, self.max_bytes, verify, cert, cache)

    def _check_certificates(self) -> None:
        import ssl

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            if not isinstance(path := self.verify, bool):
                context.load_verify_locations(path)
            if self.cert:
                context.load_cert_chain(path := self.cert, password="")
        except OSError as error:
            raise UsageError(f"{path} is not a usable PEM file: {error.strerror}") from None


def _cache_folder(folder: Path) -> str:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"--cache {folder} cannot be made a folder: {error.strerror}") from None
    if not os.access(folder, os.W_OK):
        raise UsageError(f"--cache {folder} cannot be written to")
    return str(folder.absolute())
