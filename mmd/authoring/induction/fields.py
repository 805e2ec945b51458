"""Suggests fields for pages of one template, with no example."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mmd.authoring.comparing.slots import Template
from mmd.authoring.drafts import FieldDraft
from mmd.authoring.induction.choosing import MAX_FIELDS, Chosen
from mmd.authoring.induction.data import data_fields, script_fields, with_distinct_names
from mmd.authoring.induction.declared import declared, other_properties
from mmd.authoring.induction.forms import form_fields
from mmd.authoring.induction.lists import own_list
from mmd.authoring.induction.naming import is_plain
from mmd.authoring.induction.shown import MAIN, Candidate, ShownFields
from mmd.authoring.learning.outcome import draft_type
from mmd.authoring.learning.wrappers import unmistakable
from mmd.authoring.listings import Listing, find_listing, find_thread
from mmd.authoring.page_index.occurrences import PageIndex, index_page
from mmd.authoring.sequences import spread
from mmd.errors import UsageError
from mmd.extraction.resource import Resource
from mmd.language import Field
from mmd.repository import Repository

_MAX_PAGES = 12
_MAX_LISTED = 3


class Suggestion(NamedTuple):
    fields: tuple[FieldDraft, ...]  # The main ones first.
    extends: str = "document"
    doubts: tuple[str, ...] = ()  # What to tell the user, as whole sentences.
    listing: Listing | None = None  # If the pages are about the list in their last field.

    @property
    def attributes(self) -> dict[str, str]:
        """The fields of a type that the pages declare need no rules."""
        return {} if self.extends == "document" else {"parser": "default"}


def suggest_fields(pages: Sequence[Resource], lists: bool = True) -> Suggestion:
    """Return the fields of pages of one template. `lists` adds an HTML page's lists of records."""
    if len({page.kind for page in pages}) > 1:
        raise UsageError("the pages are not of one kind: give only HTML, only JSON or only XML")
    distinct = spread([*{page.body: page for page in pages}.values()], _MAX_PAGES)
    page_indexes = [index_page(page) for page in distinct]
    repository = Repository()
    if pages[0].kind == "html":
        suggestion = _from_markup(page_indexes, repository, lists)
    else:
        suggestion = Suggestion(tuple(data_fields(page_indexes)))
    inherited = repository[suggestion.extends].fields
    fields = with_distinct_names(_fitted(field, inherited) for field in suggestion.fields)
    return suggestion._replace(fields=fields)


def _from_markup(page_indexes: list[PageIndex], repository: Repository, lists: bool) -> Suggestion:
    template, doubts = Template(page_indexes), []
    if strangers := template.strangers():
        names = ", ".join(
            each.resource.url or f"page {page_indexes.index(each) + 1}" for each in strangers
        )
        page_indexes = [each for each in page_indexes if each not in strangers]
        template = Template(page_indexes)
        doubts.append(f"Left out, for having another template than the rest: {names}.")
    kind, records, is_manual = declared(page_indexes, repository)
    shown, base = ShownFields(template), kind if records else "document"
    chosen = Chosen(page_indexes, records)
    if is_manual:
        chosen.add_shown([each for each in shown.candidates() if _is_row(each, len(page_indexes))])
        return Suggestion(tuple(chosen.fields), kind, tuple(doubts))
    for page_index, record in [*records.items()][:1]:
        chosen.add_new([*other_properties(page_index, record)])
    candidates, listed, main = shown.candidates(), [], None
    for listing in _listings(page_indexes, kind, shown) if lists else ():
        field = listing.field
        if listing.is_main and field.rules[0].json_path and not records:
            return Suggestion((field,), base, tuple(doubts), listing)
        # Beside a declared type's own lists, only the page's main one adds anything.
        is_new = (
            listing.is_main
            and listing.link
            and not any(field.name in each for each in records.values())
        )
        if records and not (is_new or field.name == "comments"):
            break
        if own := own_list(listing, candidates, template, shown):
            listing, candidates = own
            if is_new or not records:
                listed.append(listing.field)
            main = listing if listing.is_main and not records else None
            break
    if kind == "discussion" and records:  # The rest is of single posts, or of their writers.
        candidates = [
            each for each in candidates if is_plain(each.name) and "date" not in each.name
        ]
    in_form = [] if main or kind == "discussion" else form_fields(page_indexes)
    chosen.add_shown([each for each in candidates if each.score >= MAIN or not in_form])
    chosen.fields += in_form
    titles = [each.samples[0].text for c in candidates if c.name == "title" for each in c.examples]
    if len(chosen.fields) < MAX_FIELDS / 4 and not (records or main):
        chosen.add_new(script_fields(page_indexes, titles))
    fields = (*chosen.fields, *listed)
    if len(fields) < 2 and not (listed or records):
        doubts.append(
            "Hardly anything on these pages could be told to be data. If scripts fill them in, "
            "give what a browser shows; or name the values, with `mmd learn`."
        )
    elif len(page_indexes) == 1 and not listed:
        doubts.append("One page does not show what varies. Give a few of its kind for more fields.")
    return Suggestion(fields, base, tuple(doubts), main)


def _is_row(candidate: Candidate, pages: int) -> bool:
    """Is it a labelled value that most of the pages have, and no part of one writer's text?"""
    slot = candidate.slot
    if not slot or slot.is_in_record or slot.first.is_prose:
        return False
    return slot.first.is_stated and len(slot.pieces) > max(pages / 2, 1)


def _listings(
    page_indexes: Sequence[PageIndex], kind: str, shown: ShownFields
) -> Iterator[Listing]:
    """Yield the likeliest list of each of a few pages, since the first may have none of its own."""
    pages = [each.resource for each in page_indexes]
    if kind == "discussion":
        yield from filter(None, [find_thread(pages)])
        return
    for first in range(min(len(pages), _MAX_LISTED)):
        if listing := find_listing(pages[first:] + pages[:first]):
            # Entries that lead nowhere may be posts, which have plainer fields.
            if not (first or listing.link) and listing.field.rules[0].css:
                is_thread = (opening := shown.subject.opening) and opening.is_in_record
                if (posts := find_thread(pages)) and (is_thread or len(posts.field.fields) > 2):
                    yield posts
            yield listing


def _fitted(field: FieldDraft, inherited: Mapping[str, Field]) -> FieldDraft:
    """Keep a field from being taken for an inherited one of another kind."""
    old = inherited.get(field.name)
    if old is None:
        return unmistakable(field, inherited)
    is_same = field.many == old.many and (bool(field.fields) == bool(old.type) or not field.type)
    is_same &= field.type in ("", draft_type(old)) and not (field.fields and not old.type)
    if is_same and field.name != "location":
        return field
    return replace(field, name="place" if field.name == "location" else f"{field.name}_shown")
