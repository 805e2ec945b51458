"""The units of work: tasks inside the coordinator; jobs and outcomes between it and workers."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from mmd.crawl.replies import Reply
from mmd.errors import PageError

if TYPE_CHECKING:
    from datetime import datetime

    from mmd.crawl.frontier import Candidate
    from mmd.crawl.options import Connection
    from mmd.crawl.scope import Scope
    from mmd.metadata.record import Values
    from mmd.output import OutputSpec
    from mmd.repository import Repository


class Task:
    """A page, or an errand, through all its redirects and retries."""

    archived: tuple[bytes, ...] = ()  # WARC records, which are written when the page is settled.
    dress: Callable[[Job], Job] | None = None  # For a request that a rendered page makes.

    def __init__(
        self,
        id: int,
        url: str,
        rank: int = 0,
        depth: int = 0,
        turns: int = 0,
        context: dict[str, Any] | None = None,
    ) -> None:
        self.id = id
        self.asked = self.url = url  # `url` moves on with each redirect.
        self.rank = rank
        self.depth = depth
        self.turns = turns
        self.context = context  # "_from", "_input", "mixin", "source"
        self.hops = self.tries = self.strikes = 0
        # An errand fetches bytes for the crawl or for a bridge function, and has no record.
        self.errand: Callable[[Reply | PageError], None] | None = None
        self.for_robots = False
        self.is_linked = bool(depth or turns)  # As opposed to being an input.


class WorkerSpec(NamedTuple):
    """All that a worker needs to know. It is pickled for a worker in another process."""

    repository: Repository
    connection: Connection
    harvest: HarvestSpec
    wrapper: str | None  # To use for every page.
    bridges: tuple[str, ...]  # The names of the application's bridge functions.
    has_hooks: bool
    page_timeout: float
    equipment: Equipment | None = None


class Equipment(NamedTuple):
    """What a worker needs beyond fetching and extracting."""

    archive: str | None  # The suffix of its file.
    cache: str | None
    renders_all: bool


class HarvestSpec(NamedTuple):
    """What is wanted of each page."""

    scope: Scope
    output: OutputSpec | None  # None if nothing is written.
    values: bool


class Job(NamedTuple):
    """One request. The coordinator has checked it against robots.txt and the host's pace."""

    number: int
    url: str
    headers: dict[str, str]
    public_only: bool
    raw: bool  # Return the reply as it is; extract nothing.
    for_robots: bool
    is_input: bool  # Only an input can be a sitemap.
    context: dict[str, Any] | None


class Extraction(NamedTuple):
    """A page whose script has run. It carries only what the coordinator will use."""

    wrapper: str
    type_name: str
    filled: list[str]
    values: Values | None
    encoded: tuple[str, bytes] | None
    links: list[Candidate]
    back_offs: list[str]


class Unscripted(NamedTuple):
    """A page whose script calls the application, and so must run in the application's process."""

    body: bytes | str
    url: str
    content_type: str
    fetched_at: datetime | None
    values: Values
    variables: dict[str, Any]


class Sitemap(NamedTuple):
    urls: list[str]


Result: TypeAlias = Extraction | Unscripted | Sitemap | Reply | PageError


class Archived(NamedTuple):
    """Comes just before the outcome of its job."""

    number: int
    records: bytes


class Outcome(NamedTuple):
    number: int
    result: Result  # A `Reply` if the job was raw or its status was not a page's.
    seconds: float  # How long the request took.
    set_cookies: list[str]
