"""Finds where a page holds a text: in elements, attributes, scripts and embedded data."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from html import unescape
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from mmd.authoring.page_index.data import Datum, data_in
from mmd.errors import UsageError
from mmd.extraction import html
from mmd.extraction.nodes import Item
from mmd.extraction.resource import Resource
from mmd.extraction.run import document_of
from mmd.extraction.tables import Tables

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_UNREAD_ATTRIBUTES = frozenset({"style", "d", "points", "sizes"})
URL_ATTRIBUTES = frozenset({"href", "src", "data-src", "poster", "action"})
MAX_PLACES = 2000


def key_of(text: str) -> str:
    """What is left of a text when case, spaces and punctuation do not count."""
    return _NOT_ALPHANUMERIC.sub("", normalize("NFKC", text).lower().replace("\u00d7", "x"))


class Occurrence(NamedTuple):
    element: html.Element | None = None
    attribute: str = ""
    datum: Datum | None = None
    whole: bool = True  # False if the text is only a part of what is there.
    node: html.Text | None = None  # One of the element's texts, if it has other content too.
    start: int = 0  # About where the part starts in the text, which may have it twice.

    @property
    def text(self) -> str:
        if self.node:
            return " ".join(self.node.data.split())
        if self.datum:
            return self.datum.text
        assert self.element is not None
        if self.attribute:
            return " ".join((self.element.attr(self.attribute) or "").split())
        return html.text_of(self.element)


class PageIndex:
    """A context that rules start from, a page or an item of a list, indexed by its texts.

    `beside` are the elements after an item that belong to it, as a table row's second line does.
    """

    def __init__(
        self, resource: Resource, context: Item, beside: tuple[html.Element, ...] = ()
    ) -> None:
        self.resource, self.context, self.beside = resource, context, beside
        self.roots = [root for root in (context, *beside) if isinstance(root, html.Node)]
        if isinstance(context, html.Element):
            self.roots += resource.derived(Tables).spanned_into(context)
        self._found: dict[str, list[Occurrence]] = {}

    @property
    def is_item(self) -> bool:
        return isinstance(self.context, html.Element)

    def find(self, text: str) -> list[Occurrence]:
        if text not in self._found:
            self._found[text] = [*self._in_text(text), *self._in_values(text)]
        return self._found[text]

    def where(self, hint: str, fits: Callable[[str], bool]) -> list[Occurrence]:
        """Return the short texts that hold `hint` and pass a test: a value in another spelling."""
        shown = (Occurrence(owner) for owner in self.reading.owners)
        keyed = [*zip(self.reading.pieces, shown, strict=True), *self.values]
        places = dict.fromkeys(place for key, place in keyed if hint in key and len(key) < 60)
        return [place for place in islice(places, MAX_PLACES) if fits(place.text)]

    def links_to(self, url: str) -> list[Occurrence]:
        resolve = self.resource.resolve
        links = (place for _, place in self.values if place.attribute in URL_ATTRIBUTES)
        target, tail = resolve(url), key_of(url)[-6:]
        return [
            place
            for place in links
            if tail.endswith(key_of(text := place.text)[-3:]) and resolve(text) == target
        ]

    @cached_property
    def elements(self) -> list[html.Element]:
        own = [root for root in self.roots if isinstance(root, html.Element)]
        return own + [element for root in self.roots for element in root.select("*")]

    @cached_property
    def data(self) -> list[Datum]:
        return data_in(self.resource, self.context, self.elements)

    @cached_property
    def reading(self) -> VisibleText:
        return VisibleText(self.roots)

    @cached_property
    def values(self) -> list[tuple[str, Occurrence]]:
        """The attributes and the data, each with its key."""
        places = [
            Occurrence(element, name)
            for element in self.elements
            for name in element.attrs
            if name not in _UNREAD_ATTRIBUTES
        ]
        leaves = [Occurrence(datum=datum) for datum in self.data if datum.is_leaf]
        return [(key_of(_readable(place.text)), place) for place in (*leaves, *places)]

    def _in_text(self, text: str) -> Iterator[Occurrence]:
        key, reading = key_of(text), self.reading
        if not key:
            symbols = (e for e in self.elements if not e.select_one("*") and e.text.strip() == text)
            yield from map(Occurrence, symbols)
            return
        start = -1
        for _ in range(MAX_PLACES * 10):
            if (start := reading.key.find(key, start + 1)) < 0:
                return
            piece = bisect_right(reading.starts, start) - 1
            element: html.Node | None = reading.owners[piece]
            span = (start, start + len(key))
            while (
                element is not None
                and element in reading.spans
                and reading.spans[element][1] < span[1]
            ):
                element = element.parent
            if not isinstance(element, html.Element) or element not in reading.spans:
                continue
            first, last = reading.spans[element]
            if (first, last) != span:
                is_node = (reading.starts[piece], reading.pieces[piece]) == (start, key)
                shown = html.text_of(element) if last - first < 20_000 else ""
                if is_node or stands_in(text, shown):
                    yield Occurrence(element, whole=key_of(shown) == key)  # The rest is hidden.
                    is_inside = span[1] <= reading.starts[piece] + len(reading.pieces[piece])
                    if is_inside and len(reading.pieces[piece]) < last - first:
                        yield Occurrence(element, whole=is_node, node=reading.nodes[piece])
                continue
            while isinstance(element, html.Element) and reading.spans.get(element) == span:
                yield Occurrence(element)
                element = element.parent

    def _in_values(self, text: str) -> Iterator[Occurrence]:
        key = key_of(text)
        for value, place in self.values if key else ():
            if key == value:
                yield place
            elif key in value and stands_in(text, _readable(place.text)):
                yield place._replace(whole=False)
        yield from (
            Occurrence(script, whole=False) for script, code in self._scripts if text in code
        )

    @cached_property
    def _scripts(self) -> list[tuple[html.Element, str]]:
        return [(element, element.text) for element in self.elements if element.tag == "script"]


def index_page(page: Resource) -> PageIndex:
    if (document := document_of(page)) is None:
        raise UsageError(f"rules read HTML, XML and JSON, and this page is {page.mime_type}")
    return PageIndex(page, document)


def stands_in(part: str, text: str, near: int = 0) -> re.Match[str] | None:
    """Find `part` in `text`, but not in the middle of a word or a number."""
    words = r"\s*".join(map(re.escape, part.split()))
    before = r"(?<!\d)(?<!\d[.,])" if part[0].isdigit() else r"(?<![a-zà-ÿ])" * part[0].isalpha()
    after = r"(?![.,]?\d)" if part[-1].isdigit() else r"(?![a-zà-ÿ])" * part[-1].isalpha()
    pattern = before + words + after
    if near and (matches := list(re.finditer(pattern, text))):
        return min(matches, key=lambda match: abs(match.start() - near))
    return re.search(pattern, text) or re.search(pattern, text, re.IGNORECASE)


def _readable(text: str) -> str:
    """Data often holds HTML."""
    return unescape(_TAG.sub(" ", unescape(text))) if "<" in text or "&" in text else text


class VisibleText:
    """The visible text as one key, with each element's span in it. One pass makes it."""

    def __init__(self, roots: list[html.Node]) -> None:
        self.pieces: list[str] = []
        self.starts: list[int] = []
        self.owners: list[html.Element] = []
        self.nodes: list[html.Text] = []
        self.spans: dict[html.Node | None, tuple[int, int]] = {}
        length = 0
        pending: list[html.Node | tuple[html.Node, int]] = [*reversed(roots)]
        while pending:
            node = pending.pop()
            if isinstance(node, tuple):
                self.spans[node[0]] = (node[1], length)
            elif isinstance(node, html.Text):
                if (piece := key_of(node.data)) and isinstance(node.parent, html.Element):
                    self.pieces.append(piece)
                    self.starts.append(length)
                    self.owners.append(node.parent)
                    self.nodes.append(node)
                    length += len(piece)
            elif isinstance(node, html.Document) or (
                isinstance(node, html.Element) and node.tag not in html.UNSEEN
            ):
                pending += [(node, length), *reversed(node.children)]
        self.key = "".join(self.pieces)
