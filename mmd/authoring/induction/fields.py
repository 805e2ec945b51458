"""Suggests fields for pages of one template, with no example."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from mmd.authoring import drafts as drafts
from mmd.authoring.drafts import FieldDraft
from mmd.authoring.drafts import RuleDraft as RuleDraft
from mmd.authoring.learning.records import index_items as index_items
from mmd.authoring.learning.records import learn_field
from mmd.authoring.learning.samples import Pick as Pick
from mmd.authoring.learning.samples import read_record
from mmd.authoring.learning.wrappers import LearntWrapper as LearntWrapper
from mmd.authoring.learning.wrappers import checked as checked
from mmd.authoring.learning.wrappers import draft_for as draft_for
from mmd.authoring.learning.wrappers import (
    draft_type,
    index_page,
)
from mmd.authoring.listings import _field_name, list_fields
from mmd.authoring.page_index.cells import headed_grid as headed_grid
from mmd.authoring.page_index.marks import classes_of as classes_of
from mmd.authoring.page_index.marks import name_cost as name_cost
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.errors import MmdError, nearest
from mmd.extraction import embedded
from mmd.extraction import html as html
from mmd.extraction.default.next_page import next_link as next_link
from mmd.extraction.default.page_facts import PageFacts as PageFacts
from mmd.extraction.default.posts import signature as signature
from mmd.extraction.default.records import find_lists as find_lists
from mmd.extraction.default.records import find_posts as find_posts
from mmd.extraction.resource import Resource
from mmd.language import Field
from mmd.language.columns import field_name as field_name
from mmd.metadata import to_json
from mmd.repository import Repository

_MAX_FIELDS = 12
_MIN_ITEMS = 3
_BULKY = ("text", "images", "passages", "location", "page_kind", "language", "canonical")
_LEARNT_APART = ("items", "comments", "answers", "next_page")


class Suggestion(NamedTuple):
    fields: tuple[FieldDraft, ...]  # The main ones first.
    extends: str = "document"
    doubts: tuple[str, ...] = ()  # What to tell the user, as whole sentences.


def suggest_fields(pages: Sequence[Resource], lists: bool = True) -> Suggestion:
    """Return the fields of pages of one template. `lists` adds an HTML page's lists of records."""
    page = pages[0]
    page_index, repository = index_page(page), Repository()
    base = "document"
    if page.kind == "html":
        record = repository.extract(
            page.body, page.url, content_type=page.content_type, wrapper="web_page"
        )
        base = base if record["_type"] == "web_page" else record["_type"]
        values = {k: v for k, v in record.to_dict().items() if k not in _BULKY + _LEARNT_APART}
        values = _from_markup(page_index, values)
    else:
        values = _from_data(page_index.data[0].value)
    inherited = repository[base].fields
    fields = [
        field
        for key, taught in read_record(values).items()
        if (key in inherited or not nearest(key, inherited, 0.85))
        and (field := _field(key, taught, page_index, inherited.get(key)))
    ]
    if lists and page.kind == "html":
        found = list_fields(pages, is_thread=base == "discussion")
        fields += [_refining(field, inherited.get(field.name)) for field in found]
    return Suggestion(tuple(fields), base)


def _field(
    name: str, taught: Any, page_index: PageIndex, inherited: Field | None
) -> FieldDraft | None:
    """Return the field if a rule gives its examples, and is not likely to break."""
    scalar_type = draft_type(inherited) if inherited and inherited.scalar_type else None
    with suppress(MmdError):
        learnt = learn_field(name, [(page_index, taught)], [], (), True, scalar_type)
        if learnt and learnt.cost < (20 if learnt.draft.fields else 4):
            return _refining(learnt.draft, inherited)
    return None


def _refining(draft: FieldDraft, inherited: Field | None) -> FieldDraft:
    if inherited is None:
        return draft
    nested = tuple(_refining(field, inherited.fields.get(field.name)) for field in draft.fields)
    return replace(draft, type="" if not draft.many else draft.type, fields=nested)


def _from_markup(page_index: PageIndex, known: dict[str, Any]) -> dict[str, Any]:
    values = {name: _start_of(value) for name, value in known.items()}
    items = [
        i
        for i in page_index.resource.derived(embedded.schema_items)
        if i.get("name") == known.get("title")
    ]
    given = {str(value) for value in known.values()}
    for name, value in _from_data(items[0] if items else {}).items():
        if isinstance(value, str) and value not in given and len(values) < 2 * _MAX_FIELDS:
            values.setdefault(name, value)
    return values


def _start_of(value: Any) -> Any:
    return to_json(value[:_MIN_ITEMS] if isinstance(value, list) else value)


def _from_data(value: Any, depth: int = 0) -> dict[str, Any]:
    """Return the first values of a JSON object or an XML element, under names fit for fields."""
    if isinstance(value, list):
        value = {"items": value}
    elif hasattr(value, "tag"):
        children = defaultdict(list)
        for child in value.iterchildren("*"):
            children[child.tag.rpartition("}")[2]].append(child if len(child) else child.text)
        value = {name: each if len(each) > 1 else each[0] for name, each in children.items()}
    values: dict[str, Any] = {}
    for key, member in value.items() if isinstance(value, dict) and depth < 3 else ():
        members = member[:2] if isinstance(member, list) else [member]
        is_plain = all(isinstance(each, str | int | float) for each in members)
        members = members if is_plain else [_from_data(each, depth + 1) for each in members]
        if (name := _field_name(key)) and key[0] != "@" and len(values) < _MAX_FIELDS and members:
            values[name] = members if isinstance(member, list) else members[0]
    return values
