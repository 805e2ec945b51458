"""Wrappers after inheritance, in JSON's terms."""

from collections.abc import Mapping
from typing import Any

from mmd.language.fields import Field
from mmd.language.grammar import STATEMENTS
from mmd.language.model import FieldDeclaration
from mmd.language.scripts import walk
from mmd.language.wrapper import Wrapper


def summary(wrapper: Wrapper) -> dict[str, Any]:
    return {
        "name": wrapper.name,
        "type": wrapper.type.name,
        "comment": " ".join(wrapper.comment.split()),
        "builtin": wrapper.builtin,
        "source": str(wrapper.position),
        "selectors": [str(selector) for selector in wrapper.selectors],
    }


def describe(wrapper: Wrapper) -> dict[str, Any]:
    calls = (statement.kind for statement in walk(wrapper.actions))
    written = {field for level in wrapper.levels for field in level.declarations.values()}
    return summary(wrapper) | {
        "ancestors": [ancestor.name for ancestor in wrapper.lineage[1:]],
        "parser": wrapper.parser,
        "example_urls": wrapper.example_urls,
        "bridge_functions": sorted({*calls} - STATEMENTS.keys()),
        "fields": _fields(wrapper.fields, written),
    }


def _fields(fields: Mapping[str, Field], written: set[FieldDeclaration]) -> list[dict[str, Any]]:
    return [_field(field, written) for field in fields.values()]


def _field(field: Field, written: set[FieldDeclaration]) -> dict[str, Any]:
    description: dict[str, Any] = {
        "name": field.name,
        "kind": field.kind,
        "type": field.type_name,
        "source": str(field.position),
        "attributes": {name: value for name, value in field.attributes.items() if name != "name"},
        "rules": [{"rule": str(rule), "source": str(rule.position)} for rule in field.rules],
        "ops": [{"op": op.name, **op.attributes} for op in field.ops],
    }
    # Types recurse, so go only as deep as the wrapper and its ancestors write.
    own = [layer.declaration for layer in field.layers if layer.declaration in written]
    if nested := {inner for declaration in own for inner in declaration.fields.values()}:
        description["fields"] = _fields(field.fields, nested)
    return description
