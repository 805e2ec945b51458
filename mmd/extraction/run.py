"""The state of one extraction."""

from __future__ import annotations

from typing import Any, NamedTuple

from mmd.extraction.nodes import Item, Json
from mmd.extraction.resource import Resource
from mmd.language import Field, Rule


class Attempt(NamedTuple):
    """One rule tried on one context, for explaining an extraction."""

    path: tuple[str, ...]
    field: Field
    rule: Rule
    context: Item
    found: list[Item]
    raw: list[str]  # Before any op; empty for records.
    texts: list[str]  # After the rule's ops, and before the field's; empty for records.
    values: list[Any]  # After ops and conversion; empty for records.


class Run:
    __slots__ = (
        "document",
        "open",
        "parsed",
        "path",
        "position",
        "records",
        "resource",
        "trace",
        "variables",
    )

    def __init__(self, resource: Resource, trace: list[Attempt] | None = None) -> None:
        self.resource = resource
        self.trace = trace
        self.document = document_of(resource)
        self.variables: dict[str, Any] = {"page_url": resource.url or None}
        self.position = 1  # Of the current element of the innermost collection: `$i`.
        self.parsed: dict[str, str] = {}  # The enclosing field parser's result.
        self.path: list[str] = []
        self.open: set[tuple[object, object]] = set()  # Each field on the path, with its node.
        self.records = 0


def document_of(resource: Resource) -> Item:
    """Return the context of a wrapper's top-level fields; None for a binary format."""
    if resource.kind == "json":
        return Json(resource.json)
    return getattr(resource, resource.kind) if resource.kind in ("html", "xml") else None
