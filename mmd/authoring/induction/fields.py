"""Suggests fields for pages of one template, with no example."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from mmd.authoring.comparing.outline import Box
from mmd.authoring.comparing.slots import Template
from mmd.authoring.drafts import FieldDraft
from mmd.authoring.induction.choosing import MAX_FIELDS, Chosen
from mmd.authoring.induction.data import data_fields, script_fields, with_distinct_names
from mmd.authoring.induction.declared import declared, other_properties
from mmd.authoring.induction.forms import form_fields
from mmd.authoring.induction.naming import from_markup, is_usual, plural
from mmd.authoring.induction.shown import MAIN, Candidate, ShownFields
from mmd.authoring.learning.lists import spread
from mmd.authoring.learning.trials import find_items
from mmd.authoring.learning.wrappers import draft_type, index_page
from mmd.authoring.listings import list_fields
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.errors import UsageError, nearest
from mmd.extraction.resource import Resource
from mmd.language import Field
from mmd.repository import Repository

_MAX_PAGES = 12


class Suggestion(NamedTuple):
    fields: tuple[FieldDraft, ...]  # The main ones first.
    extends: str = "document"
    doubts: tuple[str, ...] = ()  # What to tell the user, as whole sentences.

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
    if is_manual:
        return Suggestion((), kind, tuple(doubts))
    shown, base = ShownFields(template), kind if records else "document"
    inherited, chosen = repository[base].fields, Chosen(page_indexes, records)
    for page_index, record in [*records.items()][:1]:
        chosen.add_new([*other_properties(page_index, record)])
    candidates, listed = shown.candidates(), []
    resources = [each.resource for each in page_indexes]
    for field in list_fields(resources, is_thread=kind == "discussion") if lists else ():
        # Beside a declared type's own lists, only one that leads to other pages adds anything.
        has_links = any(each.name == "link" for each in field.fields)
        is_wanted = not records or (
            has_links and not any(field.name in r for r in records.values())
        )
        if is_wanted and (own := _as_own_list(field, candidates, template, shown)):
            field, candidates = own
            listed.append(_refining(field, inherited.get(field.name)))
    in_form = form_fields(page_indexes)
    chosen.add_shown([each for each in candidates if each.score >= MAIN or not in_form])
    chosen.fields += in_form
    titles = [each.samples[0].text for c in candidates if c.name == "title" for each in c.examples]
    if len(chosen.fields) < MAX_FIELDS / 4 and not records:
        chosen.add_new(script_fields(page_indexes, titles))
    fields = (*chosen.fields, *listed)
    if len(fields) < 2 and not (listed or records):
        doubts.append(
            "Hardly anything on these pages could be told to be data. If scripts fill them in, "
            "give what a browser shows; or name the values, with `mmd learn`."
        )
    elif len(page_indexes) == 1 and not listed:
        doubts.append("One page does not show what varies. Give a few of its kind for more fields.")
    return Suggestion(fields, base, tuple(doubts))


def _as_own_list(
    field: FieldDraft, candidates: list[Candidate], template: Template, shown: ShownFields
) -> tuple[FieldDraft, list[Candidate]] | None:
    """Return a list of records, and the candidates it leaves; None if it is not the page's own."""
    outline = template.outlines[0]
    on_pages = [find_items(field.rules[0], each.page_index, True) for each in template.outlines]
    if field.name == "items" and 2 * sum(map(bool, on_pages)) <= len(on_pages):
        return None  # One page's writer made it.
    found = set(on_pages[0])
    items = [box for box in outline.boxes if box.node in found]
    if not items:
        return field, candidates
    held = {number for box in items for number in range(box.start, box.end)}

    def box_of(candidate: Candidate) -> Box | None:
        piece = candidate.slot and candidate.slot.pieces.get(outline)
        return piece.box if piece else None

    inside = [each for each in candidates if (box := box_of(each)) and box.start in held]
    labelled = [e for e in inside if e.slot and e.slot.first.label and not e.slot.is_in_record]
    if len(labelled) > min(len(items) / 2, 2):
        return None  # Its items are the rows of the page's own record.
    outside = [each for each in candidates if each not in inside or each.name == "title"]
    is_fixed = all(template.wording.is_fixed(outline.texts[number]) for number in held)
    share = sum(map(outline.length_of, items)) / outline.length_of(outline.boxes[0])
    leads_away = any(each.name == "link" for each in field.fields) and len(template.outlines) > 1
    is_beside = share < 0.3 and leads_away and sum(each.score >= MAIN for each in outside) > 3
    if is_fixed or is_beside or shown.margin(items[0], outline) > 2:
        return None
    is_listing = field.name == "items" and share > 0.5
    names = [name.text for name in from_markup(items[0]) if is_usual(name.text)]
    if field.name == "items" and names and not is_listing:
        field = replace(field, name=plural(names[0]))
    return field, [each for each in outside if each.score >= MAIN or not is_listing]


def _fitted(field: FieldDraft, inherited: Mapping[str, Field]) -> FieldDraft:
    """Keep a field from being taken for an inherited one of another kind."""
    old = inherited.get(field.name)
    if old is None:
        is_near = nearest(field.name, inherited, 0.85) and not (field.type or field.fields)
        return replace(field, type="String") if is_near else field
    is_same = field.many == old.many and (bool(field.fields) == bool(old.type) or not field.type)
    is_same &= field.type in ("", draft_type(old)) and not (field.fields and not old.type)
    if is_same and field.name != "location":
        return field
    return replace(field, name="place" if field.name == "location" else f"{field.name}_shown")


def _refining(draft: FieldDraft, inherited: Field | None) -> FieldDraft:
    if inherited is None:
        return draft
    nested = tuple(_refining(field, inherited.fields.get(field.name)) for field in draft.fields)
    return replace(draft, type="" if not draft.many else draft.type, fields=nested)
