"""What a user can set about a crawl, checked before anything is fetched."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, TypedDict

from mmd.crawl.replies import MAX_BYTES
from mmd.errors import UsageError

StrPath: TypeAlias = str | os.PathLike[str]


class Connection(NamedTuple):
    """How each request is made."""

    timeout: float = 60.0
    max_bytes: int = MAX_BYTES
    proxy: str | None = None
    verify: bool | str = True
    cert: str | None = None


class RequestKeywords(TypedDict, total=False):
    """The options that a single visit has too."""

    headers: Mapping[str, str]
    cookies: Mapping[str, str] | StrPath
    user_agent: str | None
    proxy: str | None
    verify: bool | StrPath
    cert: StrPath | None
    timeout: float
    max_bytes: int
    allow_private: bool
    render: bool


class Keywords(RequestKeywords, total=False):
    """The fields of `Options`, as the keyword arguments of `mmd.crawl`."""

    output: StrPath | None
    skeleton: StrPath | None
    overwrite: bool
    retry_failed: bool
    wrapper: str | None
    depth: int | Literal["all"] | None
    follow: str | Sequence[str]
    exclude: str | Sequence[str]
    same_site: bool
    paginate: bool
    max_pages: int | None
    workers: int | None
    concurrency: int
    per_host: int | None
    delay: float | None
    retries: int
    ignore_robots: bool
    page_timeout: float
    archive: StrPath | None
    cache: StrPath | None
    cluster: str | None


@dataclass(frozen=True, kw_only=True, repr=False)
class Options:
    """docs/crawling.md explains each. None leaves the choice to mmd."""

    output: StrPath | None = None
    skeleton: StrPath | None = None
    overwrite: bool = False
    retry_failed: bool = False
    wrapper: str | None = None

    depth: int | Literal["all"] | None = None
    follow: str | Sequence[str] = ()
    exclude: str | Sequence[str] = ()
    same_site: bool = False
    paginate: bool = False
    max_pages: int | None = None

    workers: int | None = None
    concurrency: int = 64
    per_host: int | None = None
    delay: float | None = None
    retries: int = 2
    ignore_robots: bool = False
    page_timeout: float = 60.0

    archive: StrPath | None = None
    cache: StrPath | None = None
    cluster: str | None = None
    render: bool = False

    headers: Mapping[str, str] = field(default_factory=dict)
    cookies: Mapping[str, str] | StrPath = field(default_factory=dict)
    user_agent: str | None = None
    proxy: str | None = None
    verify: bool | StrPath = True
    cert: StrPath | None = None
    timeout: float = Connection().timeout
    max_bytes: int = MAX_BYTES
    allow_private: bool = False

    def __post_init__(self) -> None:
        for name, least in _LEAST.items():
            value = getattr(self, name)
            if value is None or (name, value) == ("depth", "all"):
                continue
            kind = int if isinstance(least, int) else int | float
            if not isinstance(value, kind) or not least <= value < math.inf:
                number = "a whole number" if kind is int else "a number"
                flag = "--" + name.replace("_", "-")
                raise UsageError(f"{flag} must be {number}, {least:g} or more, not {value!r}")
        if self.proxy and not re.match(r"https?://[^/]|[^/]+/?$", self.proxy):
            raise UsageError("the proxy must be an http:// or https:// URL")
        if self.cert or not isinstance(self.verify, bool):
            self._check_certificates()

    @property
    def connection(self) -> Connection:
        verify = self.verify if isinstance(self.verify, bool) else str(Path(self.verify).absolute())
        cert = str(Path(self.cert).absolute()) if self.cert else None
        return Connection(self.timeout, self.max_bytes, self.proxy, verify, cert)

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


_LEAST: dict[str, float] = {
    "depth": 0,
    "max_pages": 0,
    "workers": 1,
    "concurrency": 1,
    "per_host": 1,
    "retries": 0,
    "max_bytes": 1,
    "delay": 0.0,
    "timeout": 0.001,
    "page_timeout": 0.001,
}
