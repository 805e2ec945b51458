"""Draws the tree as HTML that needs no script. record.css styles it."""

from __future__ import annotations

import re
from functools import cache
from html import escape
from importlib.resources import files

from mmd.metadata.presentation.node import Node, Style
from mmd.metadata.presentation.tree import present
from mmd.metadata.record import Metadata

_PLAIN = Style()
_SHORT = 48  # Characters. Items this short are listed on one line.
_PREVIEW = 240


def to_html(root: Node, pictures: bool = True) -> str:
    """Return a `.mmd-record` element. Each field has its dotted path in `data-field`.

    With `pictures` off they are links, and showing the record requests nothing.
    """
    return _Drawing(pictures).root(root)


@cache
def record_css() -> str:
    return (files(__package__) / "record.css").read_text("utf-8")


def notebook_html(record: Metadata) -> str:
    return f"<style>{record_css()}</style>{to_html(present(record))}"


class _Drawing:
    def __init__(self, pictures: bool) -> None:
        self._pictures = pictures

    def root(self, root: Node) -> str:
        source = f" · {_link(root.link, escape(root.link))}" if root.link else ""
        header = f'<p class="mmd-source">{escape(root.label)}{source}</p>'
        return f'<article class="mmd-record">{header}{self._record(root, "")}</article>'

    def _record(self, record: Node, path: str) -> str:
        heading = self._heading(record, path)
        rows = "".join(self._row(row, path) for row in record.rows())
        if not rows:
            return heading or _link(record.link, escape(record.text))
        fields = f"<dl>{rows}</dl>"
        if record.fold == "closed" or (record.fold == "open" and heading):
            return _folded(record, heading or f"{len(record.children)} fields", fields)
        return heading + fields

    def _heading(self, record: Node, path: str) -> str:
        row = record.heading_row()
        if not row:
            return ""
        beside = "".join(self._beside(node, path) for node in row[1:])
        return f'<span class="mmd-heading">{self._field("span", row[0], path)}{beside}</span>'

    def _row(self, row: list[Node], path: str) -> str:
        first = row[0]
        label = "" if first.label_at == "none" else f"<dt>{self._label(first)}</dt>"
        content = self._field("div", first, path)
        content += "".join(self._beside(node, path) for node in row[1:])
        return f'<div class="mmd-{first.label_at}">{label}<dd>{content}</dd></div>'

    def _beside(self, node: Node, path: str) -> str:
        label = "" if node.label_at == "none" else f"<small>{self._label(node)}</small> "
        return f' <span class="mmd-beside">{label}{self._field("span", node, path)}</span>'

    def _label(self, node: Node) -> str:
        if node.label_picture and self._pictures:
            return _picture(node.label_picture, node.label, "mmd-label")
        return escape(node.label)

    def _field(self, tag: str, node: Node, path: str) -> str:
        path = f"{path}.{node.name}" if path else node.name
        attributes = f' data-field="{escape(path)}"{_styled(node.style)}'
        return f"<{tag}{attributes}>{self._content(node, path)}</{tag}>"

    def _content(self, node: Node, path: str) -> str:
        if node.kind == "record":
            return self._record(node, path)
        if node.kind == "list":
            items = self._table(node, path) or self._list(node, path)
            return items if node.fold == "fixed" else _folded(node, _list_preview(node), items)
        if node.kind == "picture" and self._pictures:
            return _link(node.link, _picture(node.text, node.label or "picture", "mmd-picture"))
        text = _link(node.link, escape(node.text))
        if node.fold == "fixed":
            return text
        preview = f'<span class="mmd-preview">{escape(node.text[:_PREVIEW])}…</span>'
        return _folded(node, preview, text)

    def _list(self, node: Node, path: str) -> str:
        items = []
        for item in node.children:
            label = self._label(item) and f"<small>{self._label(item)}</small> "
            items.append(f"<li{_styled(item.style)}>{label}{self._content(item, path)}</li>")
        is_short = all(
            (len(item.children) <= 1 and 0 < len(item.text) <= _SHORT) or item.kind == "picture"
            for item in node.children
        )
        return f'<ul class="mmd-{"inline" if is_short else "items"}">{"".join(items)}</ul>'

    def _table(self, node: Node, path: str) -> str:
        """Records of a few short values each read best as a table."""
        labels: dict[str, str] = {}
        for item in node.children:
            if not item.children or item.label or item.label_picture or item.fold == "closed":
                return ""
            for cell in item.children:
                is_plain = cell.kind == "value" and cell.label_at == "left" and not cell.same_row
                if not is_plain or cell.label_picture or len(cell.text) > 2 * _SHORT:
                    return ""
                labels.setdefault(cell.name, cell.label)
        if len(node.children) < 2 or not 2 <= len(labels) <= 4:
            return ""
        rows = [
            "<tr>" + "".join(f"<th>{escape(label)}</th>" for label in labels.values()) + "</tr>"
        ]
        if list(labels) == ["name", "value"]:
            rows.clear()
        for item in node.children:
            cells = {cell.name: self._field("td", cell, path) for cell in item.children}
            row = "".join(cells.get(name, "<td></td>") for name in labels)
            rows.append(f"<tr{_styled(item.style)}>{row}</tr>")
        return f"<table>{''.join(rows)}</table>"


def _folded(node: Node, summary: str, body: str) -> str:
    state = " open" if node.fold == "open" else ""
    summary = f"<summary{_styled(node.closed_style)}>{summary}</summary>"
    return f"<details{state}>{summary}{body}</details>"


def _list_preview(node: Node) -> str:
    count = f"{len(node.children)} item{'s' * (len(node.children) > 1)}"
    first = [item.text for item in node.children[:4] if item.text != item.link]
    names = " · ".join(text for text in first if 0 < len(text) <= _SHORT)
    return count + (names and f"<small>: {escape(names)}…</small>")


def _link(url: str, content: str) -> str:
    if not url:
        return content
    return f'<a href="{escape(url)}" target="_blank" rel="noopener noreferrer">{content}</a>'


def _picture(url: str, alt: str, kind: str) -> str:
    manners = 'loading="lazy" referrerpolicy="no-referrer"'
    return f'<img class="{kind}" src="{escape(url)}" alt="{escape(alt)}" {manners}>'


def _styled(style: Style) -> str:
    if style == _PLAIN:
        return ""
    css = f"font-size:{style.scale:g}em;" * (style.scale != 1)
    css += "font-weight:bold;" * style.bold + "font-style:italic;" * style.italic
    name = re.sub(r"[^\w-]", "-", style.name)
    return f' class="mmd-style-{name}"' + (css and f' style="{css}"')
