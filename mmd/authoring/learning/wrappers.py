"""Learns a whole wrapper."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mmd.authoring import drafts
from mmd.authoring.comparing.slots import template_of
from mmd.authoring.drafts import FieldDraft, WrapperDraft
from mmd.authoring.learning.outcome import LearntWrapper, checked
from mmd.authoring.learning.records import learn_fields
from mmd.authoring.learning.samples import (
    read_record,
)
from mmd.authoring.learning.selector import kept_from_items, selector_for
from mmd.authoring.page_index.occurrences import index_page
from mmd.errors import NotLearnt, UsageError, nearest
from mmd.extraction.resource import Resource
from mmd.language.checks import SLIP_CUTOFF
from mmd.language.source import NAME

_DOCUMENT_TYPES = {"title": "", "description": "", "location": "URL"}


def learn(
    examples: Sequence[tuple[Resource, Mapping[str, Any]]], name: str, syntax: str = "yaml"
) -> LearntWrapper:
    """Learn a wrapper from pages, each with some of its values. `syntax` is yaml or xml.

    A value is a text, a number, an element of the page or a `Pick`; a list of them; or a mapping
    or a list of mappings for records. A page with no values still helps to choose among rules.
    Raises `NotLearnt` if no value is found.
    """
    pages = [page for page, _ in examples]
    records = [(index_page(page), read_record(values)) for page, values in examples]
    if not any(record for _, record in records):
        raise UsageError("there is no value to learn from")
    others = [page_index for page_index, record in records if not record]
    template = template_of([page_index for page_index, _ in records]) if others else None
    learnt = learn_fields([pair for pair in records if pair[1]], others, True, template)
    fields = tuple(field.draft for field in learnt.values() if field)
    if not fields:
        raise NotLearnt(f"none of the values is on the page: {', '.join(learnt)}")
    draft = kept_from_items(draft_for(name, pages, fields), [each for each, _ in records])
    doubts = tuple(doubt for field in learnt.values() if field for doubt in field.doubts)
    return checked(drafts.wrapper_text(draft, syntax), name, records)._replace(doubts=doubts)


def draft_for(name: str, pages: Sequence[Resource], fields: Sequence[FieldDraft]) -> WrapperDraft:
    if not NAME.fullmatch(name):
        raise UsageError(f"'{name}' cannot be a name: a letter, then letters, digits, '_' or '-'")
    urls = tuple(dict.fromkeys(page.url for page in pages if page.url.startswith("http")))
    base = "document" if all(map(_fits_document, fields)) else "metadata"
    fields = [unmistakable(field, _DOCUMENT_TYPES) for field in fields]
    return WrapperDraft(name, base, selector_for(pages), urls[:3], tuple(fields))


def unmistakable(field: FieldDraft, others: Collection[str]) -> FieldDraft:
    """A name that is nearly an inherited one is taken for a slip, unless it has a type."""
    is_near = field.name not in others and nearest(field.name, others, SLIP_CUTOFF)
    return replace(field, type="String") if is_near and not (field.type or field.fields) else field


def _fits_document(field: FieldDraft) -> bool:
    is_scalar = not (field.many or field.fields)
    return field.name not in _DOCUMENT_TYPES or (
        is_scalar and field.type == _DOCUMENT_TYPES[field.name]
    )
