"""The values of JSON, schema.org items and XML, each with the path that leads to it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from mmd.authoring.drafts import RuleDraft
from mmd.extraction import embedded, html, nodes
from mmd.extraction.javascript import LiteralReader
from mmd.extraction.nodes import Item, Json
from mmd.extraction.resource import Resource
from mmd.extraction.script_data import PageScript, PageScripts, literals_in

_ASSIGNMENT = re.compile(
    r"""(?<![\w$])([\w$]++)["'\]]*\s*=\s*(?=\[?\s*\{\s*(?:["']|\w+\s*:)|JSON\.parse\()"""
)
_ANYWHERE = ".."  # The key of a root that no name leads to.
_MAX_ASSIGNMENTS = 200
HEADING_KEYS = ("columns", "fields", "headers", "header", "cols", "column_names", "columnNames")
ATTRIBUTE = re.compile(r"[a-z][a-z0-9_-]*")  # One that `::attr()` can name.
_SIMPLE_KEY = re.compile(r"[\w@:-]+")
_ID_KEY = re.compile(r".*(\d{3}|[({/]).*|\d+")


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
        key = "" if script.is_json else _ANYWHERE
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


def data_rules(datum: Datum, many: bool) -> Iterator[tuple[RuleDraft, float]]:
    """Yield the rules that lead to a datum, each with its cost: how likely it is to break."""
    root, *below = line = datum.lineage
    keys = [each.key for each in below]
    names = [key for key in keys if isinstance(key, str)]
    if root.step == "xpath":
        yield from _xml_rules(line, many)
    elif root.step == "schema":
        if any("." in name for name in names):
            return
        yield RuleDraft(schema=".".join([str(root.key), *names])), 0.1 * len(names)
        if many and len(names) > 1 and (names[-1] == "text" or "itemListElement" in names):
            # The whole outline, since a list may have sections on other pages.
            yield RuleDraft(schema=f"{root.key}.{names[0]}"), 0
            yield RuleDraft(schema=f"{root.key}.{names[0]}", json_path="$..text"), 0.1
    elif root.key == _ANYWHERE:
        starts = [index for index, key in enumerate(keys) if isinstance(key, str)]
        for length, start in enumerate(reversed(starts[-3:])):
            # A wild key that is never met makes the path take its full form.
            path = _json_path(keys[start:], [""], indexes=0).removeprefix("$").removeprefix(".")
            yield RuleDraft(json_path=f"$..{path}"), 2.2 + 0.4 * (length != 1)
    else:
        keys = [root.key, *keys] if root.key else keys
        ids = [key for key in keys if isinstance(key, str) and _ID_KEY.fullmatch(key)]
        cost = 1.2 + 0.1 * len(keys) + len(ids) + 3 * (root.key in ids)
        # In a row that is a list, a position is a column.
        is_in_rows = [*map(type, keys[-2:])] == [int, int]
        is_cell = datum.is_leaf and (is_in_rows or bool(keys and not (many or names)))
        yield RuleDraft(json_path=_json_path(keys, ids, indexes=0)), cost + 3 * is_cell
        if indexes := sum(isinstance(key, int) for key in keys) - many:
            yield RuleDraft(json_path=_json_path(keys, ids, indexes)), cost + 2.5
            yield from ((RuleDraft(json_path=p), cost + 0.5) for p in _by_label(line, keys, ids))
        if ids:
            yield RuleDraft(json_path=_json_path(keys, [], indexes=0)), cost + 3
        if many and isinstance(datum.value, list) and keys and type(keys[-1]) is int:
            yield RuleDraft(json_path=_json_path(keys, [*ids, ""], indexes=0)), cost
        if many and is_in_rows:
            rows = _json_path(keys[:-1], [*ids, ""], indexes=0)
            yield RuleDraft(json_path=f"{rows}[{keys[-1]}]"), cost


def items_rule(item: Datum) -> RuleDraft:
    """Return the rule for the records of the list that `item` is in."""
    rule, _ = min(data_rules(item, many=True), key=lambda pair: pair[1])
    if rule.json_path == "$" or (rule.json_path and isinstance(item.value, list)):
        return replace(rule, json_path=rule.json_path.removesuffix("[*]") + "[*]")
    return rule


def _json_path(keys: list[str | int], wild: list[str], indexes: int) -> str:
    """Keep the first `indexes` positions; other lists, and the `wild` keys, are stepped through."""
    is_simple = not wild and all(_SIMPLE_KEY.fullmatch(str(key)) for key in keys)
    # The short form would run the lists in a list together.
    is_simple &= not any(type(one) is type(other) is int for one, other in pairwise(keys))
    path = "$"
    for key in keys:
        if isinstance(key, int):
            path += f"[{key}]" if indexes > 0 else "" if is_simple else "[*]"
            indexes -= 1
        elif key in wild:
            path += ".*"
        else:
            path += f".{key}" if is_simple or key.isidentifier() else f"[{json.dumps(key)}]"
    return path


def _by_label(line: list[Datum], keys: list[str | int], wild: list[str]) -> Iterator[str]:
    """In a list of name and value pairs, pick the member by its name."""
    if len(line) < 3 or not isinstance(line[-2].key, int) or not isinstance(line[-2].value, dict):
        return
    for name, label in line[-2].value.items():
        if name != keys[-1] and _is_label(label) and name.isidentifier():
            # A wild key that is never met makes the path take its full form.
            members = _json_path(keys[:-2], [*wild, ""], indexes=0)
            yield f"{members}[?@.{name}=={json.dumps(label)}]{_json_path(keys[-1:], [''], 0)[1:]}"
            return


def _is_label(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[^\W\d][\w :-]{1,24}", value))


def _xml_rules(line: list[Datum], many: bool) -> Iterator[tuple[RuleDraft, float]]:
    steps = [str(each.key) for each in line]
    yield RuleDraft(xpath="/".join(steps)), 0.5
    for depth, each in enumerate(line):
        if depth and hasattr(each.value, "tag"):
            tests = [(f"@{n}='{v}'", 1.5) for n, v in each.value.items() if _is_label(v)]
            if not many:
                tests.append((str(_place_of(each)), 4))
            for test, cost in tests:
                narrowed = [*steps[:depth], f"{steps[depth]}[{test}]", *steps[depth + 1 :]]
                if "{" not in test:
                    yield RuleDraft(xpath="/".join(narrowed)), cost
    places = [_place_of(each) if depth else 1 for depth, each in enumerate(line)]
    if not many and sum(place > 1 for place in places) > 1:
        exact = (
            step + f"[{place}]" * (place > 1) for step, place in zip(steps, places, strict=True)
        )
        yield RuleDraft(xpath="/".join(exact)), 6


def _place_of(datum: Datum) -> int:
    """Count from 1, among the XML elements of its name."""
    if not hasattr(datum.value, "tag"):
        return 1
    return 1 + sum(1 for _ in datum.value.itersiblings(datum.value.tag, preceding=True))
