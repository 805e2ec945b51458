"""Turns a sample of a site into wrappers: one for the listing, one for each kind of linked page."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from mmd.authoring import drafts
from mmd.authoring.drafts import FieldDraft, WrapperDraft
from mmd.authoring.drafts.model import Selector
from mmd.authoring.drafts.yaml_text import inline
from mmd.authoring.induction import suggest_fields
from mmd.authoring.learning.outcome import checked
from mmd.authoring.learning.wrappers import draft_for
from mmd.authoring.listings import Listing, find_listing
from mmd.authoring.listings.links import is_page_of_site
from mmd.authoring.listings.paging import Paging, clicking, items_of, read_listing
from mmd.authoring.page_index.names import free_name
from mmd.authoring.page_index.occurrences import index_page
from mmd.authoring.sites.addresses import listing_selector, segments
from mmd.authoring.sites.joining import joined_fields
from mmd.authoring.sites.kinds import Kind, kinds_of
from mmd.authoring.sites.sampling import Sample
from mmd.extraction.resource import Resource
from mmd.masking import masked

_EXAMPLES = 3
_NO_NOUN = frozenset(
    "index default page pages list all view show detail details change edit api json html htm php "
    "aspx search results browse latest new open main master".split()
)


@dataclass
class Site:
    wrappers: list[tuple[WrapperDraft, list[Resource]]] = field(default_factory=list)
    """Each with its examples. The listing is the first."""
    notes: list[str] = field(default_factory=list)


class SiteWriter:
    def __init__(
        self,
        is_free: Callable[[str], bool],
        is_read: Callable[[str], bool],
        attributes: Mapping[str, Any],
    ) -> None:
        """`is_free` tells if a name may be used, and `is_read` if a URL has the user's wrapper.

        `attributes` say how the pages were asked for.
        """
        self.site = Site()
        self._is_free, self._is_read = is_free, is_read
        self._attributes = attributes

    def add_listing(self, sample: Sample, kind: Kind | None = None) -> None:
        """`kind` has further pages like the first, if another listing has led to it."""
        assert sample.listing
        first, listing = sample.pages[0], sample.listing
        pages = list(dict.fromkeys([*sample.pages, *(kind.pages.values() if kind else ())]))
        wider = find_listing(pages) if pages[1:] and not sample.capture else None
        if wider and wider.field.rules == listing.field.rules and wider.link == listing.link:
            listing = wider
        # A record's own `location` is its address, and would hide the item's.
        columns = [
            replace(each, name="place") if each.name == "location" != listing.link else each
            for each in listing.field.fields
        ]
        if sample.links:
            listing = replace(listing, field=replace(listing.field, fields=tuple(columns)))
        # The items of one category may all lie below it, and the selector must take the others'.
        others = [item for page in pages[1:] if kind for item in items_of(page, listing)]
        links = {item[listing.link]: item for item in others if listing.link in item}
        links = {url: item for url, item in links.items() if is_page_of_site(url, first.url)}
        kinds = kinds_of(replace(sample, links=sample.links | links))
        has_routes = any(each.pattern.has_route for each in kinds)
        selector = kind.pattern.selector if kind else listing_selector(first.url, has_routes)
        noun = _noun([*([] if len(kinds) != 1 else [kinds[0].pattern.path]), segments(first.url)])
        draft = self._draft([f"{noun}_list"], selector, [listing.field], [first])
        place = len(self.site.wrappers)
        self.site.wrappers.append((draft, [first]))
        follows = [self._add_kind(each, sample, listing, noun) for each in kinds]
        if sample.links and not kinds:
            self.site.notes.append("No page of an item could be read, so links are not followed.")
        paging = sample.paging or self._in_browser(sample, listing) or "auto" * bool(kind)
        if not paging:
            self.site.notes.append(
                "No next page was found, so the list is taken to end with this one. If it goes on, "
                f"give {draft.name} a `paging`."
            )
        attributes = {"capture": sample.capture} if sample.capture else self._attributes
        self.site.wrappers[place] = (
            replace(
                draft,
                follow=(f"items.{listing.link}",) if any(follows) else (),
                paging=paging,
                attributes=attributes,
            ),
            [first],
        )

    def add_linked(self, sample: Sample, listing: Listing) -> None:
        """Add only the pages that a listing links to, which has its wrapper already."""
        for kind in kinds_of(sample):
            self._add_kind(kind, sample, listing, _noun([segments(sample.pages[0].url)]))

    def _in_browser(self, sample: Sample, listing: Listing) -> Paging:
        page = sample.pages[0]
        if page.kind != "html":
            return ""
        more, onward = (clicking(page, listing, replaces_items=each) for each in (False, True))
        if "render" in self._attributes and (more or (onward and sample.capture) or not onward):
            return more or onward or "scroll"
        if more or onward:
            self.site.notes.append(
                "The list has a button for more, which only a browser can press. To press it, "
                f"add `paging: {inline(more or onward)}`."
            )
        return ""

    def _add_kind(self, kind: Kind, sample: Sample, listing: Listing, noun: str) -> bool:
        """Return whether its pages are worth fetching."""
        pages = list(kind.pages.values())
        if all(self._is_read(page.url) for page in pages):
            return True
        inner = sample.inner
        if inner and inner.listing and inner.pages[0] in pages and _fits(inner.listing, pages):
            self.add_listing(inner, kind)
            return True
        suggestion = suggest_fields(pages, lists=False)
        if not (suggestion.fields or suggestion.attributes):
            return self._leave_out(pages[0])
        noun = _noun([kind.pattern.path], noun)
        names, selector = [noun, f"{noun}_page"], kind.pattern.selector
        draft = self._draft(names, selector, suggestion.fields, pages)
        if suggestion.extends != "document":
            draft = replace(draft, extends=suggestion.extends)
        text = drafts.wrapper_text(draft)
        records = checked(text, draft.name, [(index_page(page), {}) for page in pages]).records
        items = {
            item.get(listing.link): item
            for page in sample.pages
            for item in items_of(page, listing)
        }
        pairs = [
            (items.get(url, {}), record) for url, record in zip(kind.pages, records, strict=True)
        ]
        fields = joined_fields(draft.fields, pairs)
        is_new = {each.name for each in fields} - {each.name for each in listing.field.fields}
        # An item's texts may be cut short, where the sample does not show it.
        if not (is_new or suggestion.attributes or (fields and pages[0].kind == "html")):
            return self._leave_out(pages[0])
        self.site.notes += suggestion.doubts
        attributes = {**suggestion.attributes, **self._attributes}
        draft = replace(draft, fields=fields, attributes=attributes)
        self.site.wrappers.append((draft, pages[:_EXAMPLES]))
        return True

    def _leave_out(self, page: Resource) -> bool:
        self.site.notes.append(
            f"No field that the list lacks was found on pages like {_address(page)}, so they have "
            "no wrapper."
        )
        return False

    def _draft(
        self,
        names: list[str],
        selector: Selector,
        fields: Sequence[FieldDraft],
        pages: Sequence[Resource],
    ) -> WrapperDraft:
        used = {draft.name for draft, _ in self.site.wrappers}
        name = free_name(names, lambda name: name not in used and self._is_free(name))
        draft = draft_for(name, pages[:1], fields)
        return replace(draft, selector=selector, example_urls=(_address(pages[0]),))


def _address(page: Resource) -> str:
    return str(masked(page.url, page.secrets))


def _fits(listing: Listing, pages: Sequence[Resource]) -> bool:
    reads = (read_listing(page, listing) for page in pages)
    return sum(bool(read and read.links) for read in reads) > 0.7 * len(pages)


def _noun(paths: Sequence[Sequence[str]], otherwise: str = "item") -> str:
    """Return what a site calls its items: `/shop/books/*` gives `book`."""
    noun = next(chain.from_iterable(map(_nouns, paths)), otherwise)
    if noun.endswith("ies") and noun not in ("series", "species", "movies"):
        return noun[:-3] + "y"
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=[^su])(?<!new)(?<!ie)s$|(?<=movie)s$", "", noun)


def _nouns(path: Sequence[str]) -> Iterator[str]:
    for segment in reversed(path):
        word = segment.partition(".")[0].lower().replace("-", "_")
        if re.fullmatch(r"[a-z][a-z_]{2,24}", word) and word not in _NO_NOUN:
            yield word
