"""Writes a whole wrapper for pages of one kind, with no example."""

from collections.abc import Sequence
from dataclasses import replace

from mmd.authoring import drafts
from mmd.authoring.drafts import WrapperDraft
from mmd.authoring.induction import Suggestion, suggest_fields
from mmd.authoring.learning.outcome import LearntWrapper, checked
from mmd.authoring.learning.wrappers import draft_for
from mmd.authoring.listings import Listing, find_listing
from mmd.authoring.listings.paging import proposals
from mmd.authoring.page_index.occurrences import index_page
from mmd.authoring.sites.addresses import listing_selector
from mmd.extraction.resource import Resource


def suggest(
    pages: Sequence[Resource], name: str, syntax: str = "yaml"
) -> tuple[LearntWrapper, Sequence[str]]:
    """Return a wrapper with the pages' fields, and doubts about it as sentences."""
    listing = find_listing(pages) if all(page.kind == "json" for page in pages) else None
    if listing and listing.is_main:
        # What stands beside the list is about the request.
        suggestion = Suggestion((listing.field,), listing=listing)
    else:
        suggestion = suggest_fields(pages)
    draft = draft_for(name, pages, suggestion.fields)
    if suggestion.extends != "document":
        draft = replace(draft, extends=suggestion.extends, attributes=suggestion.attributes)
    elif suggestion.listing:
        draft = _for_listing(draft, suggestion.listing, pages)
    text = drafts.wrapper_text(draft, syntax)
    return checked(text, name, [(index_page(page), {}) for page in pages]), suggestion.doubts


def _for_listing(draft: WrapperDraft, listing: Listing, pages: Sequence[Resource]) -> WrapperDraft:
    first = pages[0]
    ways = [way.paging for way in proposals(first, listing) if way.is_stated]
    follows = listing.link and first.kind == "html"
    # Its items' pages are often below it, and must not be read as listings.
    selectors = [listing_selector(page.url, has_routes=False) for page in pages]
    is_one = first.url.startswith("http") and all(each == selectors[0] for each in selectors)
    is_apart = is_one and (listing.link or (ways and first.kind != "html"))
    return replace(
        draft,
        selector=selectors[0] if is_apart else draft.selector,
        follow=(f"items.{listing.link}",) if follows else (),
        paging=ways[0] if ways else "",
    )
