"""A view's columns, and what a record has in them: values to filter by, and whole texts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import urlsplit

from mmd.exporting.sheets import readable
from mmd.exporting.writers.csv import defuse
from mmd.metadata import PartialDate
from mmd.metadata.presentation import Node

SHORT = 80  # Characters. A longer text is prose, and no value to filter by.
_MAX_VALUES = 60  # Of one list.
_EXACT_IN_JAVASCRIPT = 2**53
_PARTICULARS = re.compile(r"""(?<!\w)(['"]).*?(?:\1(?!\w)|$)|https?://\S+|\b\d[\d.,]*""", re.S)


@dataclass
class Column:
    """The fields of one path, in all records."""

    number: int
    name: str
    label: str
    heading: str  # In CSV.
    type: str = "text"  # Or number or date, if most of its values are.
    is_facet: bool = False
    is_prose: bool = False


class Columns:
    def __init__(self) -> None:
        self._by_name: dict[str, Column] = {}
        self._types: Counter[tuple[str, str]] = Counter()
        for name in (
            "_title",
            "_type",
            "_host",
            "_wrapper",
            "_empty",
            "_change",
            "location",
            "_warnings",
        ):
            self.get(name, name.lstrip("_")).is_facet = name in ("_type", "_host")

    def get(self, name: str, label: str = "") -> Column:
        if name not in self._by_name:
            self._by_name[name] = Column(len(self._by_name), name, label, defuse(name))
        return self._by_name[name]

    def finished(self) -> list[Column]:
        for (name, kind), _ in reversed(self._types.most_common()):
            self._by_name[name].type = kind
        return list(self._by_name.values())

    def values(self, root: Node, about: dict[str, str]) -> dict[int, dict[Any, None]]:
        """Return each column's values, once each and in order. `about` has more, by column."""
        about = {"_type": root.label, "_host": _host(root.link)} | about
        values: dict[int, dict[Any, None]] = {
            self.get(name, name.lstrip("_")).number: {text: None}
            for name, text in about.items()
            if text
        }
        for path, label, node in _filed(root):
            if not (found := cells(node)):
                continue
            column = self.get(path, label)
            self._types[path, _type(found[0].value)] += 1
            column.is_facet |= bool(node.facet)
            column.is_prose |= (has_prose := is_prose(found))
            most = None if node.facet else 3 if has_prose else _MAX_VALUES
            kept = map(_kind_of_warning, found) if path == "_warnings" else map(_cell, found[:most])
            values.setdefault(column.number, {}).update(dict.fromkeys(kept))
        return values

    def texts(self, root: Node) -> Iterator[tuple[int, str] | tuple[int, str, str]]:
        """Yield each field's column, its CSV cell, and its text to search if that differs."""
        parts = [part for field in root.children for part in _parts(field)]
        if all(path != "location" for path, *_ in parts):
            parts.append(("location", "", Node("value", text=root.link), True))
        parts.append(("_type", "", Node("value", text=root.name), False))
        for path, label, node, is_searched in parts:
            number, cell = self.get(path, label).number, defuse(readable(_stored(node)))
            texts: dict[int, list[str]] = {number: []}
            for name, inner_label, each in _searched(path, label, node) if is_searched else ():
                texts.setdefault(self.get(name, inner_label).number, []).extend(_searchable(each))
            text = "\n".join(texts.pop(number))
            yield (number, cell) if text == cell else (number, cell, text)
            yield from ((inner, "", "\n".join(lines)) for inner, lines in texts.items())


def _searched(path: str, label: str, node: Node) -> Iterator[tuple[str, str, Node]]:
    """A list is one cell, but each field of its items can be searched alone."""
    if node.kind != "list" or not node.searchable:
        yield path, label, node
        return
    for item in node.children:
        if item.kind == "record" and item.children and item.searchable:
            yield from ((f"{path}.{n.name}", f"{label}: {n.label}", n) for n in item.children)
        else:
            yield path, label, item


def _filed(root: Node) -> Iterator[tuple[str, str, Node]]:
    """Each field is a column. So is each field of a single nested record, and each facet."""
    for field in root.children:
        if field.is_heading and not field.facet:
            continue
        yield field.name, field.label, field
        for item in field.children if field.kind == "list" else [field]:
            for node in item.children if item.kind == "record" else ():
                if node.facet or (item is field and not node.is_heading):
                    yield *_named(field, node), node


def _parts(field: Node) -> list[tuple[str, str, Node, bool]]:
    if field.kind == "record" and field.children:
        return [(*_named(field, node), node, field.searchable) for node in field.children]
    return [(field.name, field.label, field, True)]


def _named(field: Node, node: Node) -> tuple[str, str]:
    if node.is_heading:
        return field.name, field.label
    return f"{field.name}.{node.name}", f"{field.label}: {node.label}"


def _stored(node: Node) -> Any:
    """Return the value without the fields that are hidden."""
    if node.kind == "list":
        return [*map(_stored, node.children)]
    if len(node.children) > 1:
        return {child.name: _stored(child) for child in node.children}
    if node.children:
        return _stored(node.children[0])
    return node.value if isinstance(node.value, bool | date) else node.text


def _searchable(node: Node) -> Iterator[str]:
    if node.searchable and node.children:
        for child in node.children:
            yield from _searchable(child)
    elif node.searchable and node.kind != "picture":
        yield node.text


def cells(node: Node) -> list[Node]:
    """Return the values that a field puts in a table."""
    is_list = node.kind == "list"
    has_pairs = is_list and not node.facet
    found = (_standing_for(item, has_pairs) for item in (node.children if is_list else [node]))
    return [cell for cell in found if cell.text and cell.kind != "picture"]


def _standing_for(item: Node, may_be_pair: bool) -> Node:
    """A record is there by its heading, and a pair by both its parts."""
    if [each.kind for each in item.children if each.text] == ["value"] * 2 and not item.children[
        2:
    ]:
        name, value = sorted(item.children, key=lambda each: each.name == "value")
        is_plain = not (item.link or name.link or value.link or is_prose([name, value]))
        if value.name == "value" or (may_be_pair and is_plain):
            return Node("value", text=f"{name.text}: {value.text}")
    return next(iter(item.heading_row()), item)


def _type(value: object) -> str:
    if isinstance(value, date | PartialDate):
        return "date"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "text"
    return "number" if abs(value) < _EXACT_IN_JAVASCRIPT else "text"


def _cell(node: Node) -> Any:
    return node.value if _type(node.value) == "number" else cut(node.text, 2 * SHORT)


def _kind_of_warning(node: Node) -> str:
    return cut(_PARTICULARS.sub("…", node.text[: 5 * SHORT]), 2 * SHORT)


def is_prose(found: list[Node]) -> bool:
    return any(len(cell.text) > SHORT or cell.text == cell.link for cell in found)


def _host(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"
