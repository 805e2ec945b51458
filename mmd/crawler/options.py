"""What a user can set about a crawl, checked before anything is fetched."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from mmd.files import StrPath
from mmd.net.options import RequestKeywords, RequestOptions, at_least


class CrawlKeywords(RequestKeywords, total=False):
    """The fields of `CrawlOptions`, as the keyword arguments of `mmd.crawl`."""

    output: StrPath | None
    rows: bool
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
    cluster: str | None


@dataclass(frozen=True, kw_only=True, repr=False)
class CrawlOptions(RequestOptions):
    output: StrPath | None = None
    rows: bool = False
    skeleton: StrPath | None = None
    overwrite: bool = False
    retry_failed: bool = False
    wrapper: str | None = None
    depth: int | Literal["all"] | None = at_least(0, None)
    follow: str | Sequence[str] = ()
    exclude: str | Sequence[str] = ()
    same_site: bool = False
    paginate: bool = False
    max_pages: int | None = at_least(0, None)
    workers: int | None = at_least(1, None)
    concurrency: int = at_least(1, 64)
    per_host: int | None = at_least(1, None)
    delay: float | None = at_least(0.0, None)
    retries: int = at_least(0, 2)
    ignore_robots: bool = False
    page_timeout: float = at_least(0.001, 60.0)
    archive: StrPath | None = None
    cluster: str | None = None
