"""Fits the values that a parser or a script gives to a record's shape."""

import json
import math
from collections.abc import Mapping
from datetime import date
from typing import Any

from mmd.errors import Cause, PageError, did_you_mean
from mmd.extraction.conversion import converter
from mmd.extraction.nodes import Json, lines_of, well_formed
from mmd.extraction.resource import Resource
from mmd.metadata import RESERVED, FieldShape, Metadata, PartialDate, Shape, Values, to_json


def name_field(shape: Shape) -> str | None:
    """Return the field that holds a record's text, when a text is all there is."""
    texts = [f.name for f in shape.fields.values() if f.scalar_type == "String" and not f.many]
    names = [name for name in ("title", "name", *texts) if name in texts]
    return next(iter(names), "value" if "value" in shape.fields else None)


def fit(
    values: Mapping[str, Any], shape: Shape, resource: Resource, strict: bool, locale: str = ""
) -> Values:
    """Convert what a parser or a script gives. If `strict`, an undeclared name is refused."""
    for name in values.keys() - shape.fields.keys() - {*RESERVED} if strict else ():
        hint = did_you_mean(str(name), shape.fields)
        raise PageError(Cause.PARSER, f"'{shape.type_name}' has no field '{name}'.{hint}")
    return {
        name: fitted
        for name, field in shape.fields.items()
        if name in values
        and (fitted := fit_field(values[name], field, resource, strict, locale)) is not None
    }


def fit_field(
    value: Any, field: FieldShape, resource: Resource, strict: bool = False, locale: str = ""
) -> Any:
    if not isinstance(value, (list, tuple)) or (field.scalar_type == "JSON" and not field.many):
        item = None if value is None else _fit_item(value, field, resource, strict, locale)
        return [item] if field.many and item is not None else item
    fitted = [
        _fit_item(item, field, resource, strict, locale) for item in value if item is not None
    ]
    fitted = [item for item in fitted if item is not None]
    return (fitted if field.many else fitted[0]) if fitted else None


def _fit_item(value: Any, field: FieldShape, resource: Resource, strict: bool, locale: str) -> Any:
    if isinstance(value, Metadata):
        value, strict = value._values, False
    if field.shape:
        members = value if isinstance(value, Mapping) else {name_field(field.shape) or "": value}
        return fit(members, field.shape, resource, strict, locale) or None
    if field.scalar_type == "JSON":
        text = json.dumps(to_json(value), default=str)
    elif type(value) is str:
        text = well_formed(value.strip())
    elif isinstance(value, date | PartialDate):
        text = value.isoformat()
    elif field.scalar_type == "Float" and isinstance(value, float) and math.isfinite(value):
        return value
    else:
        text = lines_of(Json(value if isinstance(value, str | int | float | dict) else str(value)))
    if not text or field.scalar_type == "String":
        return text or None
    return converter(field.name, field.scalar_type or "String", locale)(text, resource, True)
