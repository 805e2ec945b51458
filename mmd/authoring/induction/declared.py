"""Suggests fields for what the default parser finds in a page, under its type's names."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mmd.authoring.drafts import FieldDraft
from mmd.authoring.learning.lists import FEW
from mmd.authoring.learning.records import learn_field
from mmd.authoring.learning.samples import read_record
from mmd.authoring.learning.wrappers import draft_type
from mmd.authoring.page_index.names import name_from
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.errors import MmdError
from mmd.extraction import embedded
from mmd.language import Field
from mmd.metadata import Metadata, to_json

_MAX_VALUES = 24
_LEFT_OUT = frozenset(
    "text images passages location page_kind language canonical items comments answers "
    "next_page".split()
)


def declared_fields(
    record: Metadata, page_indexes: Sequence[PageIndex], inherited: Mapping[str, Field]
) -> list[FieldDraft]:
    """`record` is the first page's. The other properties of its schema.org item are added."""
    page_index = page_indexes[0]
    values: dict[str, Any] = {
        name: to_json(value[:FEW] if isinstance(value, list) else value)
        for name, value in record.to_dict().items()
        if name not in _LEFT_OUT
    }
    given = {str(value) for value in values.values()}
    items = page_index.resource.derived(embedded.schema_items)
    item = next((item for item in items if item.get("name") == values.get("title")), {})
    for key, value in item.items():
        is_new = isinstance(value, str) and value not in given and key[:1] != "@"
        if is_new and len(values) < _MAX_VALUES and (name := name_from(key)):
            values.setdefault(name, value)
    fields = []
    for name, taught in read_record(values).items():
        old = inherited.get(name)
        scalar_type = draft_type(old) if old and old.scalar_type else None
        with suppress(MmdError):
            learnt = learn_field(
                name, [(page_index, taught)], page_indexes[1:3], (), True, scalar_type
            )
            if learnt and learnt.cost < (20 if learnt.draft.fields else 4):
                fields.append(refining(learnt.draft, old))
    return fields


def refining(draft: FieldDraft, inherited: Field | None) -> FieldDraft:
    if inherited is None:
        return draft
    nested = tuple(refining(field, inherited.fields.get(field.name)) for field in draft.fields)
    return replace(draft, type="" if not draft.many else draft.type, fields=nested)
