"""Reads a part of the page into paragraphs and pictures, and leaves the clutter out."""

from __future__ import annotations

from dataclasses import dataclass, field

from mmd.extraction import html
from mmd.extraction.default.region import Region
from mmd.extraction.default.roles import HEADINGS, Role, role_of
from mmd.extraction.html import Element, Text

_WORDLESS = html.UNSEEN | set("svg iframe video audio object canvas textarea select title".split())
_CELLS = frozenset({"td", "th"})
_PHRASES = frozenset("a span time em strong b i cite".split())
_MAX_PHRASE_LENGTH = 80
_GROUPS = frozenset("div section ul ol table dl header".split())


@dataclass(slots=True)
class Block:
    """One paragraph, heading, list item, table row or line."""

    text: str
    linked: int
    """How many of its characters are inside links."""
    element: Element
    link: Element | None
    """The first link in it."""

    @property
    def is_link(self) -> bool:
        return self.linked > 0.7 * len(self.text)


@dataclass
class Reading:
    blocks: list[Block] = field(default_factory=list)
    pictures: list[tuple[Element, int]] = field(default_factory=list)
    """Each `img`, with the number of blocks that come before it."""


class _Reader:
    """Reads an index: all but the clutter around it."""

    _wanted = frozenset(Role) - {Role.CLUTTER, Role.HIDDEN}

    def __init__(self) -> None:
        self.reading = Reading()
        self._link: Element | None = None
        self._pieces: list[str] = []
        self._linked = 0

    def read_all(self, root: Element) -> Reading:
        self.read(root, root, None)
        self.end_block(root)
        return self.reading

    def read(self, element: Element, block: Element, link: Element | None) -> None:
        # The parser nests no deeper than 512, so one frame a level is within Python's limit.
        pieces = self._pieces
        for child in element.children:
            if type(child) is Text:
                pieces.append(text := child.data)
                if link is not None and (length := len(text.strip())):
                    self._linked += length
                    self._link = self._link or link
            elif type(child) is Element:
                if (tag := child.tag) in _WORDLESS:
                    if tag == "noscript":
                        self._add_pictures(child.select("img"))
                elif tag == "br":
                    self.end_block(block)
                elif tag in ("img", "amp-img"):
                    self._add_pictures([child])
                elif tag == "code":
                    # Highlighters give the parts of a program classes such as "comment".
                    pieces.append(html.lines_of(child) if block.tag == "pre" else child.text)
                elif self._is_left_out(child) and not self._continues_sentence(child, block):
                    if tag in html.BLOCKS:
                        self.end_block(block)
                elif tag in _CELLS:
                    pieces.append(" ")
                    self.read(child, block, link)
                elif tag in html.BLOCKS:
                    self.end_block(block)
                    start = len(self.reading.blocks)
                    self.read(child, child, link)
                    self.end_block(child)
                    self._judge_group(child, start)
                else:
                    is_link = tag == "a" and child.attr("href") is not None
                    self.read(child, block, child if is_link else link)

    def end_block(self, element: Element) -> None:
        if self._pieces:
            text = "".join(self._pieces)
            text = text.strip("\n").rstrip() if element.tag == "pre" else " ".join(text.split())
            if text:
                self.reading.blocks.append(Block(text, self._linked, element, self._link))
            self._pieces.clear()
            self._linked, self._link = 0, None

    def _continues_sentence(self, element: Element, block: Element) -> bool:
        """Whether this is a few words of a sentence, whatever its class says of them."""
        if block.tag == "pre":
            return True
        return (
            element.tag in _PHRASES
            and block.tag not in HEADINGS
            and any(map(str.strip, self._pieces[-2:]))
            and len(element.text) < _MAX_PHRASE_LENGTH
            and role_of(element) is not Role.HIDDEN
        )

    def _add_pictures(self, pictures: list[Element]) -> None:
        self.reading.pictures += [(each, len(self.reading.blocks)) for each in pictures]

    def _is_left_out(self, element: Element) -> bool:
        if role_of(element) in self._wanted:
            return False
        # Pages name their outer wrappers after the menu or the sidebar that is inside them too.
        return element.select_one("main, h1, [role=main]") is None or element.tag in (
            "nav",
            "footer",
        )

    def _judge_group(self, element: Element, start: int) -> None:
        """Take back the blocks from `start` on, if together they turn out to be clutter."""


class _ArticleReader(_Reader):
    """Reads running text: no captions, bylines, comments or lists of links either."""

    def __init__(self, region: Region) -> None:
        super().__init__()
        self._prose = region.prose
        self._most = region.prose.get(region.core, 0) / 2

    def _is_left_out(self, element: Element) -> bool:
        role = role_of(element)
        if role is Role.PLAIN and element.tag == "figure":
            role = Role.PLAIN if element.select_one("table, pre, blockquote") else Role.CAPTION
        if role is Role.PLAIN or role is Role.BODY or self._prose.get(element, 0) > self._most:
            return False
        if role is Role.CAPTION:
            self._add_pictures(element.select("img"))
        elif role is not Role.HIDDEN and element.select_one("blockquote[class]"):
            return False
        return True

    def _judge_group(self, element: Element, start: int) -> None:
        blocks = self.reading.blocks
        if len(blocks) - start < 2 or element.tag not in _GROUPS:
            return
        if self._prose.get(element, 0) > self._most:
            return
        group = blocks[start:]
        if sum(block.linked for block in group) > 0.6 * sum(len(block.text) for block in group):
            del blocks[start:]
            pictures = self.reading.pictures
            while pictures and pictures[-1][1] > start:
                pictures.pop()


def read_region(region: Region) -> Reading:
    return _ArticleReader(region).read_all(region.root)


def read_index(document: html.Document) -> Reading:
    root = document.select_one("main, [role=main]") or document.select_one("body")
    return _Reader().read_all(root) if root else Reading()
