"""What stands for a record in a view: a title, a picture, a summary, its values and clippings."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import urlsplit

from mmd.metadata import PartialDate
from mmd.metadata.presentation import Node

_SHORT = 80  # Characters. A longer text is prose, and no value to filter by.
_SUMMARY = 420
_MAX_VALUES = 60  # Of one list.
_MAX_FACTS = 8
_MAX_CLIPPINGS = 12  # Of each kind.
_EXACT_IN_JAVASCRIPT = 2**53


@dataclass
class Column:
    """The fields of one path, in all records."""

    number: int
    label: str
    type: str  # number, date or text
    is_facet: bool = False
    is_prose: bool = False
    is_origin: bool = False  # The type and the host, which every record has.


class Surrogates:
    """Describes records one by one, and gathers their columns."""

    def __init__(self) -> None:
        self.columns: dict[str, Column] = {}

    def describe(self, root: Node) -> dict[str, Any]:
        nodes = [node for node in root.walk() if not node.children]
        fields = [node for node in root.children if not node.is_heading and node.name[:1] != "_"]
        summary = _summary(fields, root.text)
        values = {
            self._column("_type", "type", root.label, True): [root.label],
            **{self._column("_host", "host", host, True): [host] for host in _host(root.link)},
        }
        facts, snippet = [], []
        for path, label, node in _columns(root):
            cells = _cells(node)
            if not cells:
                continue
            number = self._column(path, label, cells[0], bool(node.facet))
            texts = list(dict.fromkeys(map(_cell, cells)))
            is_prose = any(isinstance(text, str) and len(text) > _SHORT for text in texts)
            self.columns[path].is_prose |= is_prose or cells[0].link == cells[0].text
            most = None if node.facet else 3 if is_prose else _MAX_VALUES
            values[number] = list(dict.fromkeys([*values.get(number, ()), *texts[:most]]))
            if node.in_snippet:
                snippet.append(number)
            elif path == node.name and path[:1] != "_" and not self.columns[path].is_prose:
                facts += (
                    [] if summary.startswith(cells[0].text) and _is_long(cells[0]) else [number]
                )
        pictures = _pictures(root)
        return {
            "title": _cut(root.text or summary or root.link or root.label, 200),
            "url": root.link,
            "type": root.label,
            "picture": pictures[0]["picture"] if pictures else "",
            "summary": _cut(summary, _SUMMARY) if root.text else "",
            "facts": (snippet or facts)[:_MAX_FACTS],
            "values": list(values.items()),
            "clippings": [*pictures[:_MAX_CLIPPINGS], *_passages(nodes, root.value)],
            "text": "\n".join([root.link, *_searchable(root)]),
        }

    def _column(self, path: str, label: str, sample: Node | str, is_facet: bool) -> int:
        kind = "text" if isinstance(sample, str) else _type(sample.value)
        column = self.columns.get(path)
        if column is None:
            column = self.columns[path] = Column(len(self.columns), label, kind)
        if column.type != kind:
            column.type = "text"
        column.is_facet |= is_facet
        column.is_origin = path in ("_type", "_host")
        return column.number


def _columns(root: Node) -> Iterator[tuple[str, str, Node]]:
    """Each field is a column. So is each field of a single nested record, and each facet."""
    for field in root.children:
        if field.is_heading and not field.facet:
            continue
        yield field.name, field.label, field
        for item in field.children if field.kind == "list" else [field]:
            for node in item.children if item.kind == "record" else ():
                if node.facet or (item is field and not node.is_heading):
                    label = field.label if node.is_heading else f"{field.label}: {node.label}"
                    path = field.name if node.is_heading else f"{field.name}.{node.name}"
                    yield path, label, node


def _cells(node: Node) -> list[Node]:
    """Return the values that a field puts in a table: a record is there by its heading."""
    items = node.children if node.kind == "list" else [node]
    cells = (next(iter(item.heading_row()), item) for item in items)
    return [cell for cell in cells if cell.text and cell.kind != "picture"]


def _type(value: object) -> str:
    if isinstance(value, date | PartialDate):
        return "date"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "text"
    return "number" if abs(value) < _EXACT_IN_JAVASCRIPT else "text"


def _cell(node: Node) -> Any:
    return node.value if _type(node.value) == "number" else _cut(node.text, 2 * _SHORT)


def _summary(fields: list[Node], title: str) -> str:
    """The first long text; or else, as for a feed, the long items of a list."""
    for node in fields:
        if node.kind == "value" and _is_long(node) and node.text != title:
            return node.text
    for node in fields:
        if node.kind == "list" and not node.facet and any(map(_is_long, node.children[:5])):
            return " · ".join(item.text for item in node.children[:12] if item.text != item.link)
    return ""


def _is_long(node: Node) -> bool:
    return len(node.text) > _SHORT // 2 and node.text != node.link


def _pictures(root: Node) -> list[dict[str, str]]:
    captions: dict[str, str] = {}
    for record in root.walk():
        for node in record.children:
            if node.kind == "picture" and not captions.get(node.text):
                texts = (each.text for each in record.children if each.kind == "value")
                captions[node.text] = "" if record is root else _cut(next(texts, ""), _SUMMARY)
    return [{"picture": url, "text": caption} for url, caption in captions.items()]


def _passages(nodes: list[Node], values: dict[str, Any]) -> list[dict[str, str]]:
    """Those that the parser chose, or else the first paragraphs."""
    chosen = values.get("passages")
    chosen = chosen if isinstance(chosen, list) else []
    texts = [str(each.get("text", "")) for each in chosen if isinstance(each, dict)]
    for node in () if texts else nodes:
        if len(node.text) > _SHORT and node.text != node.link and node.name != "caption":
            texts += [text for text in node.text.split("\n\n", _MAX_CLIPPINGS) if text[_SHORT:]]
            if len(texts) >= _MAX_CLIPPINGS:
                break
    return [{"text": _cut(text, _SUMMARY)} for text in dict.fromkeys(texts[:_MAX_CLIPPINGS])]


def _searchable(node: Node) -> Iterator[str]:
    for child in node.children:
        if child.searchable and child.children:
            yield from _searchable(child)
        elif child.searchable and child.kind != "picture":
            yield child.text


def _host(url: str) -> list[str]:
    try:
        host = urlsplit(url).hostname
    except ValueError:
        return []
    return [host.removeprefix("www.")] if host else []


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"
