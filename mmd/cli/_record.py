"""Draws a record for a person at a terminal."""

import sys

from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text

from mmd.cli._terminal import inert
from mmd.metadata import Metadata
from mmd.metadata.presentation import Node, present

# What a closed text or list shows, since a terminal cannot open it.
_PREVIEW_CHARACTERS = 400
_PREVIEW_ITEMS = 5
_MAX_DEPTH = 8
_SHORT = 48


def draw(record: Metadata) -> None:
    root = present(record)
    console = Console(file=sys.stdout, markup=False, emoji=False, highlight=False)
    if heading := root.heading_row():
        console.print(_line(heading), style="bold")
    source = [record._wrapper, root.label if root.name != record._wrapper else "", root.link]
    console.print(_text(" · ".join(filter(None, source)), Style(dim=True)), end="\n\n")
    console.print(_fields(root, 0))
    console.print("\n--json prints every field in full.", style="dim")


def _fields(record: Node, depth: int) -> RenderableType:
    table = Table.grid(padding=(0, 2, 0, 0))
    table.add_column(style="cyan", max_width=24, overflow="fold")
    table.add_column(overflow="fold")
    rows = record.rows()
    if all(row[0].label_at == "none" for row in rows):
        return Group(*(_row(row, depth) for row in rows))
    for row in rows:
        table.add_row(_text("" if row[0].label_at == "none" else row[0].label), _row(row, depth))
    return table


def _row(row: list[Node], depth: int) -> RenderableType:
    if any(node.children for node in row):
        return Group(*(_content(node, depth + 1) for node in row))
    return _line(row)


def _content(node: Node, depth: int) -> RenderableType:
    if not node.children:
        return _value(node)
    if depth > _MAX_DEPTH:
        return _text(f"{node.text} …".strip())
    if node.kind == "list":
        return _items(node, depth)
    heading = node.heading_row()
    if not heading:
        return _fields(node, depth)
    if node.fold == "closed" or not node.rows():
        return _line(heading)
    return Group(_line(heading), Padding(_fields(node, depth), (0, 0, 0, 2), expand=False))


def _items(node: Node, depth: int) -> RenderableType:
    items = node.children[:_PREVIEW_ITEMS] if node.fold == "closed" else node.children
    left_out = len(node.children) - len(items)
    more = [Text(f"… and {left_out} more", "dim")] if left_out else []
    if all(len(item.children) <= 1 and 0 < len(item.text) <= _SHORT for item in items):
        return Text(" · ").join([*map(_value, items), *more])
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(style="dim", max_width=28, overflow="fold")
    table.add_column(overflow="fold")
    are_pairs = all([child.name for child in item.children] == ["name", "value"] for item in items)
    for item in items:
        if are_pairs:
            table.add_row(*(_content(child, depth + 1) for child in item.children))
        else:
            table.add_row(_text(item.label or "-"), _content(item, depth + 1))
    return Group(table, *more)


def _line(row: list[Node]) -> Text:
    line = _value(row[0])
    for node in row[1:]:
        label = "" if node.label_at == "none" else f"{node.label} "
        line = Text.assemble(line, "  ", _text(label, Style(color="cyan")), _value(node))
    return line


def _value(node: Node) -> Text:
    text = node.text
    if node.fold == "closed" and len(text) > _PREVIEW_CHARACTERS:
        text = f"{text[:_PREVIEW_CHARACTERS]}… ({len(text):,} characters)"
    bold, italic = node.style.bold or None, node.style.italic or None
    return _text(text, Style(bold=bold, italic=italic, link=_safe(node.link) or None))


def _text(text: str, style: Style | str = "") -> Text:
    return Text(_safe(text), style)


def _safe(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return inert(text).encode(encoding, "replace").decode(encoding)
