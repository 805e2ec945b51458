"""Describes records, in their JSON form, as a JSON Schema."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from mmd.language import Wrapper
from mmd.language.classes import Classes, RecordClass, root_shapes
from mmd.metadata import FieldShape, Shape

DIALECT = "https://json-schema.org/draft/2020-12/schema"
_TEXT = {"type": "string"}
_SCALARS: dict[str, dict[str, Any]] = {
    "String": _TEXT,
    "ParsedURL": _TEXT,  # No `format`: browsers let URLs hold what RFC 3986 forbids.
    "Integer": {"type": "integer"},
    "Float": {"type": "number"},
    "Boolean": {"type": "boolean"},
    "Date": _TEXT | {"pattern": r"^\d{4}(-\d\d(-\d\d(T\d\d:\d\d:[-+:.\d]+)?)?)?$"},
    "Color": _TEXT | {"pattern": "^#[0-9a-f]{6}([0-9a-f]{2})?$"},
    "JSON": {},
}
_OF_A_PAGE = {
    "_wrapper": _TEXT,
    "_type": _TEXT,
    "_from": _TEXT,
    "_warnings": {"type": "array", "items": _TEXT},
    "_input": {"type": "object"},
    "_fetched_at": _TEXT,
}


def record_schema(
    classes: Classes, chosen: list[RecordClass], wrappers: Iterable[Wrapper]
) -> dict[str, Any]:
    """Return a schema that takes the record of any page that one of `wrappers` has read."""
    readers: dict[Shape, list[str]] = {}
    for wrapper in wrappers:
        for shape in root_shapes(wrapper):
            readers.setdefault(shape, []).append(wrapper.name)
    of_pages = {classes[shape] for shape in readers}
    return {
        "$schema": DIALECT,
        "title": "Record",
        "type": "object",
        "required": ["_wrapper", "_type"],
        "anyOf": [
            {"properties": {"_wrapper": {"enum": names}, "_type": {"const": shape.type_name}}}
            | _reference(classes[shape])
            for shape, names in readers.items()
        ],
        "$defs": {each.name: _definition(each, classes, each in of_pages) for each in chosen},
    }


def _definition(record_class: RecordClass, classes: Classes, is_of_a_page: bool) -> dict[str, Any]:
    shape = record_class.shape
    fields = {name: _field(field, classes) for name, field in shape.fields.items()}
    return {
        "title": record_class.name,
        **_described(shape.description),
        "type": "object",
        "properties": _OF_A_PAGE | fields if is_of_a_page else fields,
        "additionalProperties": False,
    }


def _field(field: FieldShape, classes: Classes) -> dict[str, Any]:
    item = _reference(classes[field.shape]) if field.shape else _SCALARS[field.scalar_type or ""]
    return _described(field.description) | (
        {"type": "array", "items": item} if field.many else item
    )


def _reference(record_class: RecordClass) -> dict[str, Any]:
    return {"$ref": f"#/$defs/{quote(record_class.name)}"}


def _described(comment: str) -> dict[str, Any]:
    return {"description": " ".join(comment.split())} if comment.strip() else {}
