"""The last step for a page, wherever its script ran: its record encoded, its links made ready."""

import json
from contextlib import suppress
from datetime import UTC, date, timedelta
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from mmd.crawler.scope import MAX_URL_LENGTH, Scope, canonical
from mmd.crawler.summary import filled_in
from mmd.crawler.tasks import (
    BY_SCRIPT,
    ORDINARY,
    URGENT,
    Earlier,
    FormPage,
    PageResult,
    PastLastPage,
    Sitemap,
    Task,
)
from mmd.errors import Cause, PageError, UsageError
from mmd.extraction import walls
from mmd.extraction.conversion import UNREAD
from mmd.extraction.js_detection import RENDERED_TYPE
from mmd.extraction.resource import Resource
from mmd.language import Wrapper
from mmd.language.scripts import walk
from mmd.masking import masked
from mmd.metadata import PartialDate
from mmd.net.addresses import host_of, web_url
from mmd.net.options import DownloaderOptions
from mmd.output.encoding import OutputSpec, RecordEncoder
from mmd.output.lines import bare
from mmd.repository import Repository
from mmd.request import Provenance, Request, is_same_origin
from mmd.semantics import Link, Page, paging
from mmd.urls import route_of


class WorkerSpec(NamedTuple):
    """All that a worker needs to know. It is pickled for a worker in another process."""

    repository: Repository
    wrapper: str | None  # To use for every page.
    markdown: bool
    timestamps: bool
    downloader: DownloaderOptions
    scope: Scope
    output: OutputSpec | None  # None if nothing is written.
    archive_suffix: str | None
    wants_values: bool
    bridges: tuple[str, ...]  # The names of the application's bridge functions.
    has_hooks: bool
    page_timeout: float


class PageEncoder:
    def __init__(self, spec: WorkerSpec) -> None:
        self._spec = spec
        self._records = spec.output and RecordEncoder(spec.output, spec.repository)

    def encode(self, page: Page, earlier: Earlier | None) -> PageResult | FormPage:
        expected, failure = _expected_fields(page.wrapper), None
        is_empty = expected.isdisjoint(page.own_values)
        if any(link.is_form and (is_empty or self._reads_again(page, link)) for link in page.links):
            return self.forms_of(page)
        if self._spec.scope.finds_next_pages and not page.wrapper.has_paging:
            paging.follow_next_page(page)
        links = self._links(page) if page.links or self._spec.scope.follow else []
        record = page.masked_record()
        values, resource = record._values, page.resource
        if self._spec.timestamps and resource.fetched_at:
            values["_fetched_at"] = resource.fetched_at.astimezone(UTC).replace(microsecond=0)
        if is_empty and expected and all(link.next_page for link in page.links):
            message = f"no rule of '{values['_wrapper']}' found anything"
            if error := _stated_error(page.resource):
                message += f"; the reply says: {error}"
            failure = PageError(Cause.NOTHING_FOUND, message, record.to_dict())
        encoded = self._records.encode(record) if self._records else None
        is_other = earlier and encoded and crc32(bare(encoded[1])) != earlier.checksum
        return PageResult(
            values["_wrapper"],
            values["_type"],
            filled_in([values], record._shape),
            _unread(page, values.get("_warnings", [])),
            values if self._spec.wants_values else None,
            encoded,
            links,
            page.back_offs,
            failure,
            (
                resource.fetched_at.timestamp() if resource.fetched_at else None,
                resource.headers.get("etag"),
                resource.headers.get("last-modified"),
                _carried_names(page) if resource.provenance.carried else None,
            ),
            self._relative_names(page) if is_other else (),
            walls.headings_of(resource) if is_other else (),
        )

    def _relative_names(self, page: Page) -> tuple[str, ...]:
        """Return the fields that would hold other dates if the page were read at another time."""
        if not (page.resource.fetched_at and (dates := _dates_in(page.record._values))):
            return ()
        later = page.resource.to_read(keeps_positions=False)
        later.fetched_at = page.resource.fetched_at + timedelta(days=400, minutes=90)
        with suppress(PageError):
            other = self._spec.repository.read(later, wrapper=page.wrapper).record._values
            return tuple({name for name, _ in _dates_in(other) - dates})
        return ()

    def forms_of(self, page: Page) -> FormPage:
        page.links = [link for link in page.links if link.is_form]
        return FormPage(self._links(page))

    def _reads_again(self, page: Page, form: Link) -> bool:
        """Then the record is the answer's: what the page showed unasked is not what was wanted."""
        reader = self._spec.repository.wrapper_for(form.url, form.provenance, self._spec.wrapper)
        return reader is page.wrapper and form.request.fingerprint != page.request.fingerprint

    def listed(self, sitemap: Resource, urls: list[str]) -> Sitemap:
        """A sitemap's pages are as deep as it is."""
        provenance, repository = _reached_from(sitemap), self._spec.repository
        found = (canonical(url, repository) for url in map(web_url, urls) if url)
        return Sitemap(
            [Task(self._request(Request(url), provenance, sitemap), provenance) for url in found]
        )

    def _links(self, page: Page) -> list[Task]:
        scope, links, tasks = self._spec.scope, page.links, []
        if scope.follow:
            links = links + [Link(Request(url)) for url in page.all_links() if scope.follows(url)]
        plain = _reached_from(page.resource)
        for link in links:
            has_own = any(link.provenance)
            provenance = link.provenance._replace(referrer=plain.referrer) if has_own else plain
            try:
                request = self._link_request(link, provenance, page.resource)
            except PageError as error:
                page.warn(error.message)
                continue
            if request is not None:
                is_free = link.next_page or (
                    link.is_form and host_of(request.url) == host_of(page.url)
                )
                place = URGENT if link.now else ORDINARY, int(not is_free), int(link.next_page)
                tasks.append(Task(request, provenance, None, *place))
        return tasks

    def _link_request(self, link: Link, provenance: Provenance, page: Resource) -> Request | None:
        if not (url := web_url(link.url[: MAX_URL_LENGTH + 1])):
            return None
        # A `filter_location` could drop a page's number, or move a POST to another origin.
        is_exact = link.is_form or provenance.paging or link.request.method != "GET"
        if not is_exact:
            url = canonical(url, self._spec.repository)
        if page.content_type == RENDERED_TYPE:
            url += route_of(link.url)
        request = link.request._replace(url=url)
        if is_exact or request != Request(url):
            return request
        return self._request(request, provenance, page)

    def _request(self, plain: Request, provenance: Provenance, page: Resource) -> Request:
        """Ask for a link's page as its own wrapper says."""
        try:
            request = self._spec.repository.request_for(plain.url, provenance, self._spec.wrapper)
            if request.method != "GET" and not is_same_origin(plain.url, page.url or plain.url):
                raise UsageError("a POST goes only to the page's own origin")
        except UsageError as error:
            raise PageError(Cause.BAD_URL, f"{plain.url} is not followed: {error}") from None
        return request


def past_last_page(resource: Resource) -> PastLastPage:
    """Raises `PageError` if it is for an error that a page of a list has no new item."""
    if error := _stated_error(resource):
        raise PageError(Cause.NOTHING_FOUND, f"the list ends with an error: {error}")
    return PastLastPage()


def _stated_error(resource: Resource) -> str:
    reply = resource.json if resource.kind == "json" else None
    error = isinstance(reply, dict) and (reply.get("errors") or reply.get("error"))
    return json.dumps(error, ensure_ascii=False)[:300] if error else ""


def _dates_in(value: object, name: str = "") -> set[tuple[str, str]]:
    if isinstance(value, dict):
        return set().union(*(_dates_in(each, key) for key, each in value.items()))
    if isinstance(value, list):
        return set().union(*(_dates_in(each, name) for each in value))
    return {(name, value.isoformat())} if isinstance(value, date | PartialDate) else set()


def _carried_names(page: Page) -> str | None:
    return (
        BY_SCRIPT if _sets_fields(page.wrapper) else " ".join(page.resource.carried_names) or None
    )


@lru_cache(maxsize=1024)
def _sets_fields(wrapper: Wrapper) -> bool:
    return any(statement.kind == "set_field" for statement in walk(wrapper.actions))


def _reached_from(page: Resource) -> Provenance:
    return Provenance(masked(page.url, page.secrets) or None)


@lru_cache(maxsize=1024)
def _expected_fields(wrapper: Wrapper) -> frozenset[str]:
    """A page with none of these has failed. Other parsers take what a page happens to have."""
    if wrapper.parser not in ("xpath", "jsonpath", "direct"):
        return frozenset()
    fields = wrapper.fields.items()
    names = {name for name, field in fields if field.has_rules or wrapper.parser == "direct"}
    return frozenset(names - {"location"})


def _unread(page: Page, warnings: list[str]) -> dict[str, tuple[int, str]]:
    return {
        name: (
            count,
            next((w for w in warnings if w.startswith(name + UNREAD)), "")[len(name) + 2 :],
        )
        for name, count in page.resource.unread.items()
    }
