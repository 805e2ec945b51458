"""What stands for a record in a view: a title, a picture, a summary, its values and clippings."""

from __future__ import annotations

from typing import Any
from urllib.parse import unquote

from mmd.metadata.presentation import Node
from mmd.web.columns import SHORT, Columns, cells, cut, is_prose

_SUMMARY = 420
_MAX_FACTS = 8
_MAX_CLIPPINGS = 12  # Of each kind.


def describe(root: Node, columns: Columns, about: dict[str, str]) -> dict[str, Any]:
    """`about` has values that are not the record's own, by column."""
    fields = [node for node in root.children if not node.is_heading and node.name[:1] != "_"]
    title = _title(root, fields)
    summarised, summary = _summary(fields, title if len(title) <= SHORT else root.text)
    values = columns.values(root, about)
    tabled = [node for node in fields if columns.get(node.name, node.label).number in values]
    facts = [node for node in tabled if node.in_snippet and node is not summarised] or [
        node
        for node in tabled
        if node is not summarised and node.text != title and not is_prose(cells(node))
    ]
    pictures = _pictures(root)
    return {
        "title": cut(title, 200),
        "titleField": next((node.name for node in root.children if node.is_heading), ""),
        "url": root.link,
        "type": root.label,
        "picture": pictures[0]["picture"] if pictures else "",
        "summary": cut(summary, _SUMMARY),
        "summaryField": summarised.name if summarised else "",
        "facts": [columns.get(node.name).number for node in facts[:_MAX_FACTS]],
        "values": [(number, list(found)) for number, found in values.items()],
        "texts": list(columns.texts(root)),
        "clippings": [*pictures[:_MAX_CLIPPINGS], *_passages(root)],
    }


def _summary(fields: list[Node], title: str) -> tuple[Node | None, str]:
    """The description or the first long text, or else the items of a list. With its field."""
    for node in fields:
        is_fit = len(node.text) > SHORT // 2 or node.name == "description"
        if node.kind == "value" and is_fit and node.text not in (title, node.link):
            return node, node.text
    for node in fields:
        if node.kind == "list" and not node.facet:
            text = " · ".join(cell.text for cell in cells(node)[:12] if cell.text != cell.link)
            if len(text) > SHORT:
                return node, text
    return None, ""


def _pictures(root: Node) -> list[dict[str, str]]:
    captions: dict[str, str] = {}
    for record in root.walk():
        for node in record.children:
            if node.kind == "picture" and not captions.get(node.text):
                texts = (each.text for each in record.children if each.kind == "value")
                captions[node.text] = "" if record is root else cut(next(texts, ""), _SUMMARY)
    return [{"picture": url, "text": caption} for url, caption in captions.items()]


def _passages(root: Node) -> list[dict[str, str]]:
    """Those that the parser chose, or else the first paragraphs."""
    chosen = root.value.get("passages")
    chosen = chosen if isinstance(chosen, list) else []
    texts = [str(each.get("text", "")) for each in chosen if isinstance(each, dict)]
    for node in () if texts else root.walk():
        if (
            node.text[SHORT:]
            and node.kind == "value"
            and node.text != node.link
            and node.name != "caption"
        ):
            texts += [text for text in node.text.split("\n\n", _MAX_CLIPPINGS) if text[SHORT:]]
            if len(texts) >= _MAX_CLIPPINGS:
                break
    return [{"text": cut(text, _SUMMARY)} for text in dict.fromkeys(texts[:_MAX_CLIPPINGS])]


def _title(root: Node, fields: list[Node]) -> str:
    """A record with no heading goes by its file's name, or else by its first text."""
    name = unquote(root.link.partition("?")[0].rpartition("/")[2])
    is_file = "." in name and not name.endswith((".html", ".htm", ".php", ".aspx"))
    texts = (
        n.text for n in fields if isinstance(n.value, str) and n.text != n.link and not n.facet
    )
    return root.text or (name if is_file else next(texts, root.link or root.label))
