"""Writes a whole wrapper for pages of one kind, with no example."""

from collections.abc import Sequence
from dataclasses import replace

from mmd.authoring import drafts
from mmd.authoring.induction import suggest_fields
from mmd.authoring.learning.wrappers import LearntWrapper, checked, draft_for, index_page
from mmd.extraction.default.next_page import next_link
from mmd.extraction.resource import Resource


def suggest(pages: Sequence[Resource], name: str, syntax: str = "yaml") -> LearntWrapper:
    """Return a wrapper with the pages' fields. A listing's follows its items and its next page."""
    suggestion = suggest_fields(pages)
    draft = draft_for(name, pages, suggestion.fields)
    items = next((field for field in suggestion.fields if field.name == "items"), None)
    if suggestion.extends != "document":
        draft = replace(draft, extends=suggestion.extends)
    elif items and pages[0].kind == "html":
        draft = replace(
            draft,
            follow=tuple(f"items.{field.name}" for field in items.fields if field.name == "link"),
            paging="auto" if next_link(pages[0], is_listing=True) else "",
        )
    text = drafts.wrapper_text(draft, syntax)
    return checked(text, name, [(index_page(page), {}) for page in pages])
