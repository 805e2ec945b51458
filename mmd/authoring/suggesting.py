"""Writes a whole wrapper for pages of one kind, with no example."""

from collections.abc import Sequence
from dataclasses import replace

from mmd.authoring import drafts
from mmd.authoring.drafts import WrapperDraft
from mmd.authoring.induction import Suggestion, suggest_fields
from mmd.authoring.learning.wrappers import LearntWrapper, checked, draft_for, index_page
from mmd.authoring.listings import Listing, find_listing
from mmd.authoring.listings.paging import proposals
from mmd.authoring.sites.addresses import listing_selector
from mmd.errors import UsageError
from mmd.extraction.resource import Resource


def suggest(
    pages: Sequence[Resource], name: str, syntax: str = "yaml"
) -> tuple[LearntWrapper, Sequence[str]]:
    """Return a wrapper with the pages' fields, and doubts about it as sentences."""
    if len({page.kind for page in pages}) > 1:
        raise UsageError("the pages are of different formats; give pages of one kind")
    listing = find_listing(pages)
    listing = listing if listing and listing.is_main else None
    # In data, what stands beside the list is about the request.
    is_data = listing and listing.field.rules[0].json_path
    suggestion = Suggestion(()) if is_data else suggest_fields(pages)
    draft = draft_for(name, pages, suggestion.fields)
    if suggestion.extends != "document":
        draft = replace(draft, extends=suggestion.extends, attributes=suggestion.attributes)
    elif listing:
        draft = _for_listing(draft, listing, pages)
    text = drafts.wrapper_text(draft, syntax)
    return checked(text, name, [(index_page(page), {}) for page in pages]), suggestion.doubts


def _for_listing(draft: WrapperDraft, listing: Listing, pages: Sequence[Resource]) -> WrapperDraft:
    first, is_data = pages[0], pages[0].kind != "html"
    fields = [field for field in draft.fields if field.name not in ("items", "comments")]
    ways = [way.paging for way in proposals(first, listing) if way.is_stated]
    # Its items' pages are often below it, and must not be read as listings.
    selectors = [listing_selector(page.url, has_routes=False) for page in pages]
    is_one = first.url.startswith("http") and all(each == selectors[0] for each in selectors)
    return replace(
        draft,
        selector=selectors[0] if is_one else draft.selector,
        fields=(*fields, listing.field),
        follow=(f"items.{listing.link}",) if listing.link and not is_data else (),
        paging=ways[0] if ways else "",
    )
