"""What a rule can find: an HTML or XML node, a JSON value, or a text; and the text of each."""

import json
import math
from typing import Any, TypeAlias

from mmd.caching import lazy_module, lazy_pattern
from mmd.extraction import html

Item: TypeAlias = Any

_SURROGATE = lazy_pattern("[\ud800-\udfff]")
_xml = lazy_module("mmd.extraction.xml")  # HTML needs no lxml.


class Json:
    """A JSON value. It is wrapped so that a JSON string is not taken for a page's text."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


def identity(item: Item) -> object:
    return id(item.value) if type(item) is Json else item


def well_formed(text: str) -> str:
    """Replace lone surrogates, which JSON can spell and no file can hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def text_of(item: Item) -> str:
    """Return the text as a reader sees it. JSON strings are data, and keep their line breaks."""
    if type(item) is str:
        return " ".join(item.split())
    if type(item) is Json:
        return _json_text(item.value)
    return html.text_of(item) if isinstance(item, html.Node) else " ".join(lines_of(item).split())


def figure_of(item: Item) -> str:
    """Return the text that a number or date is read from."""
    return html.figure_of(item) if type(item) is html.Element else text_of(item)


def lines_of(item: Item) -> str:
    if isinstance(item, str):
        return item.strip()
    if isinstance(item, html.Node):
        return html.lines_of(item)
    if isinstance(item, Json):
        return _json_text(item.value)
    return str(_xml().text_of(item)).strip()


def source_of(item: Item, inner: bool = False) -> str:
    if isinstance(item, html.Node):
        return item.inner_html if inner else item.html
    if isinstance(item, Json) and isinstance(item.value, dict | list):
        return well_formed(json.dumps(item.value, ensure_ascii=False))
    if isinstance(item, str | Json):
        return lines_of(item)
    return str(_xml().source_of(item, inner))


def _json_text(value: Any) -> str:
    if type(value) is int:
        return str(value)
    if isinstance(value, dict):
        # JSON-LD gives a plain value, or an object that has it.
        value = next(filter(None, map(value.get, ("@value", "name", "text", "url"))), None)
    if isinstance(value, str):
        return well_formed(value.strip())
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and math.isfinite(value) and value.is_integer():
        return str(int(value))
    return str(value) if isinstance(value, (int, float)) else ""
