"""What a user can set about a crawl, checked before anything is fetched."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from mmd.errors import UsageError
from mmd.files import StrPath
from mmd.net.options import RequestKeywords, RequestOptions, at_least
from mmd.repository import Repository

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


class CrawlKeywords(RequestKeywords, total=False):
    """The fields of `CrawlOptions`, as the keyword arguments of `mmd.crawl`."""

    output: StrPath | None
    rows: bool
    items: bool
    skeleton: StrPath | None
    overwrite: bool
    retry_failed: bool
    refresh: bool | str | Sequence[str]
    older_than: str | float | None
    timestamps: bool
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
    items: bool = False
    skeleton: StrPath | None = None
    overwrite: bool = False
    retry_failed: bool = False
    refresh: bool | str | Sequence[str] = False
    older_than: str | float | None = None
    timestamps: bool = False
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

    @property
    def wants_markdown(self) -> bool:
        return self.markdown or str(self.output).lower().endswith(".md")

    @property
    def refreshes(self) -> bool:
        return bool(self.refresh) or self.older_than is not None

    @property
    def refreshed_wrappers(self) -> list[str]:
        """Empty if a refresh is of all pages."""
        given = self.refresh
        return [] if isinstance(given, bool) else [given] if isinstance(given, str) else [*given]

    @property
    def refreshed_age(self) -> float:
        """`older_than`, in seconds. Raises `UsageError`."""
        age = self.older_than
        if age is None or (isinstance(age, int | float) and age >= 0):
            return age or 0.0
        if not (found := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", str(age).strip().lower())):
            raise UsageError(f"--older-than takes an age such as 90m, 12h or 7d, not {age!r}")
        return float(found[1]) * _SECONDS_IN[found[2]]

    def check_refresh(self, repository: Repository) -> None:
        if self.refreshes and not self.output:
            raise UsageError("a refresh compares with the output of an earlier crawl; give -o")
        _ = self.refreshed_age
        for name in self.refreshed_wrappers:
            repository[name]  # Raises if there is none.
