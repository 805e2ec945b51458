"""Makes a page's result for the engine, once its script has run in a worker or the application."""

import json
from contextlib import suppress
from datetime import UTC, date, timedelta
from functools import lru_cache
from zlib import crc32

from mmd.crawler.tasks import BY_SCRIPT, Earlier, FormPage, PageResult, PastLastPage
from mmd.crawler.workers.links import LinkTasks
from mmd.crawler.workers.spec import WorkerSpec
from mmd.crawler.wrapper_stats import filled_in
from mmd.errors import Cause, PageError
from mmd.extraction import walls
from mmd.extraction.conversion import UNREAD
from mmd.extraction.resource import Resource
from mmd.language import Wrapper
from mmd.language.scripts import walk
from mmd.metadata import PartialDate
from mmd.output.encoding import RecordEncoder
from mmd.output.lines import bare
from mmd.semantics import Link, Page, paging


class PageEncoder:
    def __init__(self, spec: WorkerSpec) -> None:
        self._spec = spec
        self.links = LinkTasks(spec)
        self._records = spec.output and RecordEncoder(spec.output, spec.repository)

    def encode(self, page: Page, earlier: Earlier | None) -> PageResult | FormPage:
        expected, failure = _expected_fields(page.wrapper), None
        is_empty = expected.isdisjoint(page.own_values)
        if any(link.is_form and (is_empty or self._reads_again(page, link)) for link in page.links):
            return self.forms_of(page)
        if self._spec.scope.finds_next_pages and not page.wrapper.has_paging:
            paging.follow_next_page(page)
        links = self.links.of_page(page) if page.links or self._spec.scope.follow else []
        record = page.masked_record()
        values, resource = record._values, page.resource
        if self._spec.timestamps and resource.fetched_at:
            values["_fetched_at"] = resource.fetched_at.astimezone(UTC).replace(microsecond=0)
        if is_empty and expected and all(link.next_page for link in page.links):
            message = f"no rule of '{values['_wrapper']}' found anything"
            if error := _stated_error(page.resource):
                message += f"; the reply says: {error}"
            elif page.wrapper.followed and resource.provenance.carried and not self._spec.wrapper:
                message += (
                    "; if its selector takes its items' pages too, write it as {url_stripped: URL}"
                )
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
        return FormPage(self.links.of_page(page))

    def _reads_again(self, page: Page, form: Link) -> bool:
        """Whether the same wrapper reads the form's answer. If so, only that gives a record."""
        reader = self._spec.repository.wrapper_for(form.url, form.provenance, self._spec.wrapper)
        return reader is page.wrapper and form.request.fingerprint != page.request.fingerprint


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
