"""The values of JSON, schema.org items and XML on a page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mmd.extraction import embedded, html, nodes
from mmd.extraction.javascript import LiteralReader
from mmd.extraction.nodes import Item, Json
from mmd.extraction.resource import Resource
from mmd.extraction.script_data import PageScript, PageScripts, literals_in

_ASSIGNMENT = re.compile(
    r"""(?<![\w$])([\w$]++)["'\]]*\s*=\s*(?=\[?\s*\{\s*(?:["']|\w+\s*:)|JSON\.parse\()"""
)
ANYWHERE = ".."  # The key of a root that no name leads to.
_MAX_ASSIGNMENTS = 200
HEADING_KEYS = ("columns", "fields", "headers", "header", "cols", "column_names", "columnNames")
ATTRIBUTE = re.compile(r"[a-z][a-z0-9_-]*")  # One that `::attr()` can name.


@dataclass(eq=False, slots=True)
class Datum:
    """A node of structured data. A root has a rule `step`, and a type or variable as its key."""

    value: Any
    key: str | int
    parent: Datum | None = None
    step: str = ""
    carrier: tuple[html.Element, str] | None = None  # The element and attribute that hold a root.

    @property
    def is_leaf(self) -> bool:
        is_xml_branch = hasattr(self.value, "tag") and len(self.value)
        return not (isinstance(self.value, dict | list) or is_xml_branch or self.value is None)

    @property
    def item(self) -> Item:
        return self.value if hasattr(self.value, "tag") else Json(self.value)

    @property
    def text(self) -> str:
        return nodes.lines_of(self.item)

    @property
    def lineage(self) -> list[Datum]:
        """From the root down to this node."""
        line = [self]
        while line[-1].parent:
            line.append(line[-1].parent)
        return line[::-1]

    def moved_below(self, root: Datum, depth: int) -> Datum:
        """Return this node with `root` in place of its ancestor that is `depth` steps down."""
        for step in self.lineage[depth + 1 :]:
            root = Datum(step.value, step.key, root)
        return root


def data_in(resource: Resource, context: Item, elements: list[html.Element]) -> list[Datum]:
    found = list(roots_in(resource, context, elements))
    for datum in found:  # It grows while it is read, which needs no recursion.
        found += children_of(datum)
    return found


def children_of(datum: Datum) -> list[Datum]:
    return [Datum(value, key, datum) for key, value in _members(datum.value)]


def _members(value: Any) -> Iterator[tuple[str | int, Any]]:
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list):
        yield from enumerate(value)
    elif hasattr(value, "tag"):
        from mmd.extraction.xml import written_name

        yield from ((f"@{name}", text) for name, text in value.items() if name[0] != "{")
        yield from ((written_name(child), child) for child in value if isinstance(child.tag, str))


def roots_in(resource: Resource, context: Item, elements: list[html.Element]) -> Iterator[Datum]:
    if type(context) is Json:
        yield Datum(context.value, "", step="json_path")
    elif resource.kind == "xml":
        from mmd.extraction.xml import written_name

        root: Any = getattr(context, "root", context)
        yield Datum(root, "." if root is context else f"/{written_name(root)}", step="xpath")
    elif isinstance(context, html.Document):
        for item in resource.derived(embedded.schema_items):
            if names := [name for name in item["@type"] if re.fullmatch(r"[A-Z]\w*", name)]:
                yield Datum(item, names[0], step="schema")
    for element in elements:
        if element.tag == "script":
            yield from _in_script(resource.derived(PageScripts).script(element))
        for name, text in element.attrs.items():
            is_data = isinstance(text, str) and text.startswith(('{"', '[{"'))
            if is_data and ATTRIBUTE.fullmatch(name):
                for value in literals_in(str(text))[:1]:
                    yield Datum(value, "", step="json_path", carrier=(element, name))


def _in_script(script: PageScript) -> Iterator[Datum]:
    if "ld+json" in (script.element.attr("type") or "").lower():
        return
    if script.is_json or script.is_flight:
        key = "" if script.is_json else ANYWHERE
        yield from (Datum(value, key, step="json_path") for value in script.data())
        return
    if "__NUXT__" in script.source and (payloads := script.assigned("__NUXT__")):
        yield Datum(payloads[0], "__NUXT__", step="json_path")
        return
    reader = LiteralReader(script.source)
    for _ in range(_MAX_ASSIGNMENTS):
        if not (match := _ASSIGNMENT.search(script.source, reader.position)):
            return
        yield Datum(reader.value_at(match.end()), match[1], step="json_path")


def headings_of(datum: Datum) -> list[str]:
    """Rows that are arrays have their columns' names beside them."""
    first = datum.value[0]
    around = datum.parent.value if datum.parent and isinstance(first, list) else None
    for key in HEADING_KEYS if isinstance(around, dict) else ():
        if isinstance(given := around and around.get(key), list) and len(given) == len(first):
            return [str(_label(each) if isinstance(each, dict) else each) for each in given]
    return []


def _label(record: dict[str, Any]) -> Any:
    return next((record[key] for key in ("name", "id", "title", "label") if key in record), "")
