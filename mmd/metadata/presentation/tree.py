"""Applies the presentation rules to a record's values."""

from __future__ import annotations

import re
from datetime import datetime
from typing import Any

from mmd.metadata.presentation.node import Fold, Node
from mmd.metadata.presentation.rules import FieldRules, default_rules, rules_of
from mmd.metadata.record import RESERVED, Metadata, Values, to_json
from mmd.metadata.shape import Shape

LONG_TEXT = 600  # Characters. A longer text, or a longer list, starts closed.
LONG_LIST = 12
MAX_DEPTH = 64
_HEADINGS = ("title", "name", "heading")
_RESERVED_LABELS = {
    "_from": "linked from",
    "_input": "input",
    "_fetched_at": "fetched",
    "_warnings": "warnings",
}
_is_web_url = re.compile(r"https?://[^\s\x00-\x1f\x7f-\x9f]+", re.IGNORECASE).fullmatch
_has_picture_suffix = re.compile(r"[^?#]+\.(jpe?g|png|gif|webp|avif|svg)(\?|$)", re.I).match


def present(record: Metadata) -> Node:
    """Return the tree that shows `record` as its wrapper asks."""
    values = record._values
    builder = _Builder(values.get("location"))
    fields = {name: value for name, value in values.items() if name not in RESERVED}
    root = builder.record(fields, record._shape, 0)
    root.name = str(values.get("_type", record._shape.type_name))
    root.label = root.name.replace("_", " ")
    root.link = web_url(values.get("location")) or root.link
    root.fold = "fixed"
    for name, label in _RESERVED_LABELS.items():
        if name in values and (node := builder.field(default_rules(name), values, 0)):
            node.label = label
            root.children.append(node)
    return root


def web_url(value: Any) -> str:
    """Return the http(s) URL that a value is, or that a record has as its location; or ""."""
    if isinstance(value, dict):
        value = value.get("location")
    return value if isinstance(value, str) and _is_web_url(value) else ""


class _Builder:
    def __init__(self, page_location: Any) -> None:
        self._page_location = page_location

    def record(self, values: Values, shape: Shape | None, depth: int) -> Node:
        shown = [
            (rules, node)
            for rules in _in_order(values, shape)
            if (node := self.field(rules, values, depth))
        ]
        record = Node("record", value=values)
        if heading := _heading(shown):
            heading.is_heading = True
            record.text, record.link = heading.text, heading.link
        elif not shown and (location := web_url(values)):
            record.text = record.link = location
        for rules, node in _with_rows_joined(shown):
            if rules.promotes_children and node.children:
                for child in node.children:
                    child.is_heading = False
                record.children += node.children
            else:
                record.children.append(node)
        if len(record.children) > 1:
            record.fold = "open"
        return record

    def field(self, rules: FieldRules, siblings: Values, depth: int) -> Node | None:
        value = siblings[rules.name]
        node = self._value(value, rules, depth + 1)
        if node is None:
            return None
        node.label, node.label_at = rules.label, rules.label_at
        node.style, node.closed_style = rules.style, rules.closed_style
        node.in_snippet, node.searchable = rules.in_snippet, rules.searchable
        node.facet, node.hints = rules.facet, rules.hints
        _fold(node, rules.fold, rules.expandable)
        if rules.navigates_to:
            node.link = web_url(siblings.get(rules.navigates_to)) or node.link
        if rules.shadows and not node.link:
            node.link = web_url(siblings.get(rules.shadows))
        if rules.label_path:
            _label_by_value(node, rules.label_path, value, siblings)
        return node

    def _value(self, value: Any, rules: FieldRules, depth: int) -> Node | None:
        node: Node | None
        if not isinstance(value, dict | list):
            node = _scalar(value, rules)
        elif depth > MAX_DEPTH:
            node = Node("value", text="…")
        elif isinstance(value, list):
            node = self._list(value, rules, depth)
        elif rules.hides_own_page and value.get("location", "") == self._page_location:
            node = None
        else:
            node = self.record(value, rules.shape, depth)
        if node is None or not (node.text or node.children):
            return None
        node.name = rules.name
        return node

    def _list(self, values: list[Any], rules: FieldRules, depth: int) -> Node:
        items = []
        for value in values:
            if item := self._value(value, rules, depth + 1):
                item.style = rules.item_style
                _fold(item, rules.item_fold)
                if rules.item_label_path:
                    _label_by_value(item, rules.item_label_path, value)
                items.append(item)
        fold: Fold = "closed" if len(items) > LONG_LIST else "fixed"
        return Node("list", value=values, children=items, fold=fold)


def _in_order(values: Values, shape: Shape | None) -> list[FieldRules]:
    """Return the rules of the fields to show. One that shadows another takes its place."""
    declared = rules_of(shape)
    order = [rules for name, rules in declared.items() if name in values]
    if len(order) < len(values):
        order += [default_rules(name) for name in values if name not in declared]
        order.sort(key=lambda rules: -rules.layer)
    for rules in [rules for rules in order if rules.shadows and not rules.hidden]:
        shadowed = declared.get(rules.shadows)
        if shadowed in order and rules in order and shadowed is not rules:
            order.remove(rules)
            order[order.index(shadowed)] = rules
    return [rules for rules in order if not rules.hidden]


def _heading(shown: list[tuple[FieldRules, Node]]) -> Node | None:
    """The field that stands for its record: as told, or by its name, or by a raised layer."""
    best, best_rank = None, 0
    for rules, node in shown:
        if node.kind != "value":
            continue
        if rules.stands_for_record:
            return node
        is_named = rules.name in _HEADINGS or rules.shadows in _HEADINGS
        rank = 2 if is_named else rules.layer >= 10 or len(shown) == 1
        if rank > best_rank:
            best, best_rank = node, rank
    return best


def _with_rows_joined(shown: list[tuple[FieldRules, Node]]) -> list[tuple[FieldRules, Node]]:
    if not any(rules.concatenates_to for rules, _ in shown):
        return shown
    rows = {rules.name: [(rules, node)] for rules, node in shown}
    row_of = {name: name for name in rows}
    for rules, node in shown:
        target = row_of.get(rules.concatenates_to, rules.name)
        if target != rules.name and not node.is_heading:
            node.same_row = True
            moved = rows.pop(rules.name)
            rows[target] += moved
            row_of |= {each.name: target for each, _ in moved}
    return [pair for row in rows.values() for pair in row]


def _fold(node: Node, fold: Fold | None, expandable: bool = True) -> None:
    if not expandable and node.children:
        node.text = node.text or ", ".join(child.text for child in node.children if child.text)
        node.kind, node.children, node.fold = "value", [], "fixed"
    elif fold and (node.children or node.fold != "fixed"):
        node.fold = fold


def _label_by_value(node: Node, path: str, *starts: Any) -> None:
    for value in starts:
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
            value = value[0] if isinstance(value, list) and value else value
        if picture := web_url(value):
            node.label_picture = picture
            return
        if isinstance(value, dict):
            value = next((value[name] for name in _HEADINGS if name in value), None)
        if value is not None:
            node.label = _words(value)
            return


def _scalar(value: Any, rules: FieldRules) -> Node | None:
    if value is None:
        return None
    if link := web_url(value):
        # A link to "File:Cat.jpg" is a page about the picture.
        looks_like_one = rules.name not in ("location", "link") and _has_picture_suffix(link)
        is_picture = rules.holds_pictures or looks_like_one
        return Node("picture" if is_picture else "value", text=link, value=value, link=link)
    text = _words(value)
    fold: Fold = "closed" if len(text) > LONG_TEXT else "fixed"
    return Node("value", text=text, value=value, fold=fold)


def _words(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds" if value.second else "minutes")
    return str(to_json(value))
