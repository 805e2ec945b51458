"""Fetches a few pages of a site: a listing, its next pages, and some of its items' pages.

It is one small crawl, so robots.txt, the host's pace and the login hold as in any other.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, zip_longest
from typing import Any

from mmd.authoring.listings import Listing, find_listing
from mmd.authoring.listings.links import is_page_of_site, may_act
from mmd.authoring.listings.paging import Paging, Proposal, items_of, proposals, read_listing
from mmd.authoring.sequences import spread
from mmd.authoring.sites.addresses import shape_of
from mmd.authoring.sites.replies import with_replies
from mmd.crawler.api import crawl
from mmd.crawler.summary import Failure
from mmd.errors import Cause, PageError
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.resource import Resource
from mmd.repository import Repository
from mmd.request import NO_PROVENANCE, Provenance, Request
from mmd.semantics import Actions, Link, Page

MAX_PAGES = 26
_LIST_PAGES = 3
_ITEMS = 5, 3, 2  # From each page of the list.
_RENDERED_ITEMS = 4, 1, 0
_MAX_GUESSES = 5
_SAMPLE = "site_sample"
_WRAPPER = f"name: {_SAMPLE}\nparser: jsonpath\n"  # It reads any HTML or JSON, and finds nothing.
_IN_BROWSER = "render: browser\ncapture: .\n"


@dataclass
class Sample:
    pages: list[Resource] = field(default_factory=list)  # Of the listing, in order.
    listing: Listing | None = None
    capture: str = ""  # The pattern for the replies that hold the list.
    paging: Paging = ""
    links: dict[str, dict[str, Any]] = field(default_factory=dict)  # With the item of each.
    linked: dict[str, Resource] = field(default_factory=dict)  # By link.
    inner: Sample | None = None  # The linked pages are listings too, and this is of the first.
    failures: list[Failure] = field(default_factory=list)

    @property
    def is_listing(self) -> bool:
        return bool(self.listing and self.listing.is_main)


def sample_site(
    url: str,
    repository: Repository,
    options: Mapping[str, Any],
    in_browser: bool = False,
    listing: Listing | None = None,
) -> Sample:
    """`options` are keywords of `mmd.crawl`. Without a `listing`, the page's own is found."""
    sampler, actions = _Sampler(in_browser), Actions()
    sampler.sample.listing = listing
    actions.after(sampler.visit)
    pages = crawl(
        url,
        repository=repository.with_files({"sample.yaml": _WRAPPER + _IN_BROWSER * in_browser}),
        actions=actions,
        on_failure=sampler.sample.failures.append,
        wrapper=_SAMPLE,
        depth=2,
        max_pages=MAX_PAGES,
        workers=1,
        **options,
    )
    for _ in pages:
        pass
    for failure in sampler.sample.failures:
        if failure.cause == Cause.BRIDGE_FUNCTION:
            raise PageError(Cause.INTERNAL_ERROR, failure.message)
    return sampler.sample


class _Sampler:
    def __init__(self, in_browser: bool) -> None:
        self.sample = Sample()
        self._quotas = _RENDERED_ITEMS if in_browser else _ITEMS
        self._visits: list[Callable[[Page], None]] = [partial(self._start, self.sample)]

    def visit(self, page: Page) -> None:
        """Each link has the number of what is to be done with its page."""
        number = (page.resource.provenance.row or {}).get("visit", 0)
        page.resource.provenance = NO_PROVENANCE
        self._visits[int(number)](page)

    def _ask(self, page: Page, link: Link, visit: Callable[[Page], None]) -> None:
        provenance = Provenance(row={"visit": str(len(self._visits))})
        self._visits.append(visit)
        page.add_link(link._replace(provenance=provenance))

    def _start(self, sample: Sample, page: Page) -> None:
        sample.pages.append(page.resource)
        if page.resource.kind not in ("html", "json"):
            return
        sample.listing = sample.listing or find_listing([page.resource])
        if page.resource.attachments:
            sample.pages[0], sample.listing, sample.capture = with_replies(
                page.resource, sample.listing
            )
        if sample.listing and sample.listing.is_main:
            # What a captured reply says of its pages is about the API's address, not the page's.
            ways = proposals(sample.pages[0], sample.listing)
            ways = [way for way in ways if not (sample.capture and "param" in way.paging)]
            self._go_on(sample, page, ways[:_MAX_GUESSES])

    def _go_on(self, sample: Sample, page: Page, ways: list[Proposal]) -> None:
        assert sample.listing
        self._ask_for_items(sample, page)
        for way in ways if len(sample.pages) < _LIST_PAGES else ():
            read = read_listing(sample.pages[-1], sample.listing, way.paging)
            for link in (link for link in (read.links if read else ()) if link.next_page):
                # A next page that then fails is to be a failure of the crawl too.
                sample.paging = way.paging if way.is_stated else sample.paging
                self._ask(page, link, partial(self._next, sample, way))

    def _next(self, sample: Sample, way: Proposal, page: Page) -> None:
        assert sample.listing
        known, found = (items_of(each, sample.listing) for each in (sample.pages[0], page.resource))
        new = [item for item in found if item not in known]
        # An offset that is taken for a page's number gives nearly the same items again.
        leads_on = len(new) > len(found) * (0.5 if way.is_stated else 0.7)
        if way.is_stated and not found and len(sample.pages) == 1:
            sample.paging = ""
        elif leads_on and sample.paging in ("", way.paging):
            sample.paging = way.paging
            sample.pages.append(page.resource)
            self._go_on(sample, page, [way])

    def _ask_for_items(self, sample: Sample, page: Page) -> None:
        assert sample.listing
        items = items_of(sample.pages[-1], sample.listing)
        links = {
            url: item
            for item in items
            if (url := item.get(sample.listing.link)) and is_page_of_site(url, page.url)
        }
        if len(links) <= len(items) / 2:
            return
        by_shape: dict[object, list[str]] = {}
        for url in links:
            if not (url in sample.links or may_act(url)):
                by_shape.setdefault(shape_of(url), []).append(url)
        # Each shape of address gets its turn, since it may be another kind of page.
        quota = self._quotas[len(sample.pages) - 1]
        turns = zip_longest(*(spread(each, 6) for each in by_shape.values()))
        for url in list(filter(None, chain(*turns)))[:quota]:
            is_first = sample is self.sample and not sample.links
            self._ask(page, Link(Request(url)), partial(self._item, sample, url, is_first))
            sample.links[url] = links[url]
        sample.links |= links

    def _item(self, sample: Sample, url: str, is_first: bool, page: Page) -> None:
        sample.linked[url] = page.resource
        if is_first and _lists_other_pages(page.resource, sample):
            sample.inner = Sample()
            self._start(sample.inner, page)


def _lists_other_pages(page: Resource, outer: Sample) -> bool:
    """A category lists products. A product lists only more of its own kind, or little."""
    columns = outer.listing.field.fields if outer.listing else ()
    # What has a date or a price is an item itself, whatever its page lists.
    if any(column.type in ("Date", "Float") for column in columns):
        return False
    if page.kind != "html" or page.derived(PageFacts).main_text.kinds["index"] < 0.5:
        return False
    if not ((listing := find_listing([page])) and listing.is_main and listing.link):
        return False
    shapes = {shape_of(url) for url in [*outer.links, outer.pages[0].url]}
    links = [item[listing.link] for item in items_of(page, listing) if listing.link in item]
    return sum(shape_of(url) not in shapes for url in links) > 0.8 * len(links)
