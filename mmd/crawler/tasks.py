"""A request on its way through the crawl: as a task here, and as a job in a worker."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import IntEnum
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from mmd.errors import PageError
from mmd.extraction.resource import Resource
from mmd.metadata import Values
from mmd.net.response import Response
from mmd.net.session import PreparedRequest
from mmd.request import NO_PROVENANCE, Provenance, Request
from mmd.sources.seeds import StoredAt

URGENT, ORDINARY = 0, 1
BY_SCRIPT = "*"  # For the names of a record's carried fields, if a script may have used them.


class Purpose(IntEnum):
    PAGE = 0
    ROBOTS = 1
    SUBREQUEST = 2  # For `page.fetch` or a rendered page. It gives a response, not a record.
    LOGIN = 3


class Digest(NamedTuple):
    text: int  # Of all but where its links lead.
    links: int  # 0 if it has none.


class Earlier(NamedTuple):
    """What a revision knows of a page. The first three are of its record, if it has one."""

    url: str | None
    type_name: str | None
    wrapper: str | None
    conditions: dict[str, str]  # The headers that ask whether it has changed.
    as_of: float | None  # As in `PreparedRequest`.
    checksum: int  # Of its record's line.
    context: str | None
    failure: str | None  # The cause of its last one.
    is_archived: bool = False  # It is read from the crawl's own archive.


@dataclass(slots=True, eq=False)
class Task:
    """One request, through all its redirects and retries."""

    request: Request  # It moves on with each redirect.
    provenance: Provenance = NO_PROVENANCE
    stored_at: StoredAt | None = None
    priority: int = ORDINARY
    depth: int = 0
    next_page_count: int = 0  # Next-page links in a row.
    id: int = 0  # In the frontier, once it is there.
    purpose: Purpose = Purpose.PAGE
    is_named: bool = True  # False for an input that a `filter_location` moved to another site.
    first_request: Request | None = None  # Set by the first redirect.
    redirects: int = 0
    retries: int = 0
    crashes: int = 0
    earlier: Earlier | None = None
    proxy: str | None = None  # That of its last try.
    logins: int = 0  # How many the crawl had made when the request was sent.
    has_caused_login: bool = False
    digest: Digest | None = None  # Of its page, if it was redirected or links are followed.
    archived: tuple[bytes, ...] = ()  # WARC records, which are written with the page's result.
    initiator: str | None = None  # The URL of the rendered page that makes a subrequest.
    on_start: Callable[[], object] | None = None
    on_response: Callable[[Response | PageError], object] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle would make a dict for each of a sitemap's links, and hold them all."""
        return Task, _fields_of(self)

    @property
    def url(self) -> str:
        return self.request.url

    @property
    def asked_url(self) -> str:
        return (self.first_request or self.request).url

    @property
    def is_derived(self) -> bool:
        """Whether it is a list's later page or a form's answer, which may move at any time."""
        return bool(self.next_page_count or self.provenance.forms)

    @property
    def is_wanted(self) -> bool:
        """False for a subrequest that its page has given up."""
        return self.purpose is Purpose.PAGE or self.on_response is not None

    @property
    def is_suspect(self) -> bool:
        """Whether it runs alone. Only a page does, since that may wait for other requests."""
        return self.crashes > 0 and self.purpose is Purpose.PAGE

    @property
    def is_seed(self) -> bool:
        return not (self.depth or self.next_page_count)


_fields_of = attrgetter(*(field.name for field in fields(Task)))


class Job(NamedTuple):
    """One request for a worker. It has passed robots.txt and its host's throttle."""

    number: int
    prepared: PreparedRequest
    is_page: bool  # If not, the response itself is the result.
    provenance: Provenance
    stored_at: StoredAt | None
    asked_url: str  # Empty unless it was redirected.
    earlier: Earlier | None


class PageResult(NamedTuple):
    """A page whose script has run. The depths of its `links` count from its own."""

    wrapper: str
    type_name: str
    filled: dict[str, int]
    unread: dict[str, tuple[int, str]]  # By field: how many values did not convert, and one.
    values: Values | None
    encoded: tuple[str, bytes] | None
    links: list[Task]
    back_offs: list[str]
    failure: PageError | None = None  # It gives no record, though its links are followed.
    # When it was fetched, its ETag and Last-Modified, and the fields that only its link gave.
    reading: tuple[float | None, str | None, str | None, str | None] = None, None, None, None
    relative: tuple[str, ...] = ()  # In a revision: the fields with dates such as "2 days ago".
    headings: tuple[str, ...] = ()  # Likewise, if its record is not as it was.


class NeedsCaller(NamedTuple):
    """A page whose script calls the application, and so must run in the application's process."""

    resource: Resource
    values: Values
    variables: dict[str, Any]


class Sitemap(NamedTuple):
    links: list[Task]


class FormPage(Sitemap):
    """A page that was read only for its form."""


class NotModified(NamedTuple):
    """A page that the server says is as it was."""


class PastLastPage(NamedTuple):
    """A page of a list that has brought no new item."""


Result: TypeAlias = (
    PageResult | NeedsCaller | Sitemap | NotModified | PastLastPage | Response | PageError
)


# What a worker sends. `Downloaded` and `Subrequest` come only while it renders a page.


class Downloaded(NamedTuple):
    """A job is done with its host."""

    number: int
    seconds: float
    set_cookies: list[str]
    wait: float = 0.0  # The seconds that the server asks to be left alone for.


class JobDone(NamedTuple):
    number: int
    result: Result  # A `Response` if the job was no page, or its status was not a page's.
    downloaded: Downloaded | None  # None if that has been sent already.
    archived: bytes = b""
    digest: Digest | None = None


class Subrequest(NamedTuple):
    ticket: int
    request: Request | None  # None cancels it.
    initiator: str = ""


class SubrequestAnswer(NamedTuple):
    ticket: int
    result: Response | PageError | None  # None: its turn has come.
