"""Reads a page's body, less menus and dialogs, into blocks of text and the boxes that hold them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.html import Element, Node, Text

HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())

# Some forums serve their posts to crawlers in `noscript`.
_WORDLESS = html.UNSEEN - {"noscript"} | set("svg object canvas textarea select title".split())
_PHRASES = frozenset("a span em strong b i u cite time sup sub small abbr font input label".split())
_BOXES = (html.BLOCKS | {"noscript"}) - {"td", "th", "br"}
_ANY_BOX = ",".join(sorted(_BOXES | {"br"}))
_MENUS = (
    "nav, footer, [role=navigation], [role=menu], [role=menubar], [role=listbox], "
    "ul[class*=menu], ul[class*=nav]"
)
_DIALOGS = (
    "dialog, [role$=dialog], [aria-modal=true], .modal, "
    "cart-drawer, .cart-drawer, .minicart, .mini-cart, #CartDrawer"
)
# The parser has an index of tags, so it is quicker to ask for each than for a list of them.
_CONTENT = "main", "h1:not(.modal-title)", "article"
_WIDTHLESS = "\u200b\u200c\u200d\ufeff "  # Editors fill empty paragraphs with these.
_LONGEST_CELL = 200
_MAX_CLASSES = 200
_UNREAD = lazy_pattern(r"sr-only|visually-?hidden|screen-reader|headerlink|editsection")
_POP_UP = lazy_pattern(r"tooltip|popover|popup|rollover")
_LONGEST_PHRASE = 80
_NEW_WORD = lazy_pattern(r"\w[a-z][A-Z\d]|.\d[A-Z]|\d{3}|\w\w[A-Z][a-z]|.{2}[$€£]")
LONGEST_DATELINE = 130
_DIGIT = lazy_pattern(r"\d")
# A year, a time of day, a short date, or a count of some unit such as "3 days" or "5h".
_WHEN = lazy_pattern(
    r"\d(?:(?<!\d\d)(?<=[12])[09]\d\d(?!\d)|:\d\d|[./-]\d\d?[./-]\d|[hdwy]\b|.{1,3}前"
    r"|\w{0,2}\.? (?:MONTH))| (?:ago|fa|geleden|temu|atrás|sedan|siden|önce|назад)\b"
    r"|\b(?:yesterday|today|vor|hace|il y a|(?:MONTH)\w*\.? \d+)\b".replace(
        "MONTH", "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
    )
)
_FIRST_CLASS = lazy_pattern(r"\s*([^\W\d_]*(?:[-_]+[^\W\d_]+)*)")


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element that holds `blocks[start:end]`."""

    element: Element
    tag: str
    classes: str
    parent: Box | None
    start: int
    end: int
    is_hidden: bool
    template: int = 0
    """The same for boxes with the same tags and first classes all the way from the root."""
    number: int = 0
    """Its place in `Layout.boxes`."""


@dataclass(slots=True, eq=False)
class Block:
    """One paragraph, heading, list item, table row or line."""

    text: str
    linked: int
    """How many of its characters are inside links."""
    box: Box
    link: Element | None
    """The first link in it."""
    nodes: list[Node]
    classes: str
    """Those of its first inline element that has any."""

    @property
    def element(self) -> Element:
        return self.box.element

    @property
    def is_link(self) -> bool:
        return self.linked > 0.7 * len(self.text)


class Layout:
    def __init__(self, document: html.Document) -> None:
        self.document = document
        self.blocks: list[Block] = []
        self.boxes: list[Box] = []
        """Those that hold text, each before those inside it."""
        self.pictures: list[tuple[Element, int]] = []
        """Each `img`, with the number of blocks that come before it."""
        self.set_apart: set[Node] = set()
        """Inline elements before which the text has a space that the markup lacks."""
        self._pieces: list[str] = []
        self._nodes: list[Node] = []
        self._link: Element | None = None
        self._linked = 0
        self._classes = ""

        body = document.select_one("body") or Element("body")
        self.root = Box(body, "body", "", None, 0, 0, False)
        self.boxes.append(self.root)
        self._menus = set(body.select(f"{_MENUS}, {_DIALOGS}")) - _round_content(document)
        self._hidden = set(body.select(html.HIDDEN))
        self._read(body, self.root, None)
        self._end_block(self.root)
        self.root.end = len(self.blocks)
        self._number_boxes()
        self.lengths = [len(block.text) for block in self.blocks]
        self.offsets = [0, *accumulate(self.lengths)]
        """How many characters come before each block."""
        self.dated = [
            len(text := block.text) < LONGEST_DATELINE
            and (_DIGIT.search(text) is not None or text.endswith(" ago"))
            and _WHEN.search(text.lower()) is not None
            for block in self.blocks
        ]
        """Whether each block is a short line that seems to say when."""

    def length(self, box: Box) -> int:
        return self.offsets[box.end] - self.offsets[box.start]

    def _read(self, element: Element, box: Box, link: Element | None) -> None:
        # The parser nests no deeper than 512, so one frame a level is within Python's limit.
        pieces, blocks = self._pieces, self.blocks
        follows_element = False
        for child in element.children:
            if type(child) is Text:
                text, follows_element = child.data, False
                if pieces or not text.isspace() or box.tag == "pre":
                    pieces.append(text)
                    self._nodes.append(child)
                    if link is not None:
                        self._linked += len(text.strip())
                        self._link = self._link or link
            elif type(child) is not Element or (tag := child.tag) in _WORDLESS:
                continue
            elif tag in ("img", "amp-img"):
                self.pictures.append((child, len(blocks)))
            elif box.tag == "pre":
                pieces.append("\n" if tag == "br" else _code(child))
                self._nodes.append(child)
            elif tag == "br":
                self._end_block(box)
            elif tag in _BOXES or (
                _is_card(child)
                if tag == "a"
                else tag not in _PHRASES and _is_box(child, bool(pieces))
            ):
                if pieces:
                    self._end_block(box)
                if not len(child) or (child in self._menus and _is_menu(child)):
                    continue
                self._classes = ""
                classes, start = (child.attr("class") or "")[:_MAX_CLASSES], len(blocks)
                is_hidden = box.is_hidden or child in self._hidden
                inner = Box(child, tag, classes, box, start, start, is_hidden)
                self.boxes.append(inner)
                self._read(child, inner, child if tag == "a" and child.attr("href") else link)
                if pieces:
                    self._end_block(inner)
                inner.end = len(blocks)
                if inner.end == start:
                    self.boxes.pop()
            elif len(child):
                if classes := (child.attr("class") or "")[:_MAX_CLASSES]:
                    if (most := _longest_read(classes)) is not None and len(child.text) > most:
                        continue
                    self._classes = self._classes or classes
                if follows_element and pieces and _are_apart(pieces[-1], child):
                    pieces.append(" ")
                    self.set_apart.add(child)
                follows_element = True
                if tag == "sup" or classes == "__cf_email__":
                    pieces.append(html.raised(html.text_of(child)))
                    self._nodes.append(child)
                elif tag == "a":
                    self._read(child, box, link if child.attr("href") is None else child)
                elif child not in self._hidden:
                    if pieces and tag in ("td", "th"):
                        pieces.append(" ")
                    self._read(child, box, link)

    def _end_block(self, box: Box) -> None:
        text = "".join(self._pieces)
        text = text.strip("\n").rstrip() if box.tag == "pre" else " ".join(text.split())
        if text.strip(_WIDTHLESS):
            self.blocks.append(
                Block(text, self._linked, box, self._link, self._nodes, self._classes)
            )
        self._pieces.clear()
        self._nodes, self._linked, self._link, self._classes = [], 0, None, ""

    def _number_boxes(self) -> None:
        templates: dict[tuple[int, str, str], int] = {}
        for number, box in enumerate(self.boxes):
            box.number = number
            if box.parent:
                key = box.parent.template, box.tag, first_class(box.classes)
                box.template = templates.setdefault(key, len(templates) + 1)


@lru_cache(maxsize=4096)
def first_class(classes: str) -> str:
    """Return the first class up to any digit, since the rest may differ from record to record."""
    name = str(_FIRST_CLASS.findall(classes[:60])[0])
    return "" if name in ("odd", "even", "first", "last", "active") else name


def _code(element: Element) -> str:
    """Highlighters wrap each token in an element, and some each line."""
    return element.text if len(element) < 2 and element.tag == "span" else _lines(element)


def _lines(element: Element) -> str:
    if element.select_one("br, div, button") is None:
        return element.text + "\n" * (element.tag == "div")
    return html.lines_of(html.without(element, "button"))


def _round_content(document: html.Document) -> set[Node]:
    """A menu or a dialog that is left open, or wrongly marked, may hold the whole page."""
    title = element.text if (element := document.select_one("title")) else ""
    marks = [one for kind in _CONTENT for one in document.select(kind)[:3]]
    marks += [one for one in document.select("h2")[:9] if is_in_title(one.text.strip(), title)]
    return {node for one in marks for node in one.ancestors}


def is_in_title(heading: str, title: str) -> bool:
    return len(heading) > len(title) / 3 and heading[:40] in title


def _is_menu(element: Element) -> bool:
    """Menus are half of most pages. A quotation or a post has a footer too, and a café a menu."""
    if element.tag == "footer":
        return element.closest("article, blockquote, li") is None
    return element.tag != "ul" or len(element.select("a")) >= len(element.select("li")) * 0.7


def _are_apart(before: str, element: Element) -> bool:
    """A style sheet sets labels such as a brand and a name apart. Code and words are not split."""
    return (
        before[-1:].isalnum()
        and element.tag in ("span", "a", "time", "label", "small")
        and bool(_NEW_WORD.match(before[-2:].rjust(2) + element.text[:2]))
        and element.closest("code") is None
    )


def _is_card(link: Element) -> bool:
    """One link may hold a whole entry of a list."""
    return link.select_one("div, p, h2, h3, h4") is not None


def _is_box(element: Element, is_in_line: bool) -> bool:
    """Table cells and custom elements are boxes or parts of a line, by what is in them."""
    if element.tag == "td" and not is_in_line:
        after = next((one for one in element.next_siblings if type(one) is Element), None)
        if after is None or _holds_blocks(after):
            return True
    return _holds_blocks(element)


def _holds_blocks(element: Element) -> bool:
    if element.tag == "td" and len(element) and element.select_one(_ANY_BOX) is None:
        return len(element.text) > _LONGEST_CELL
    return element.tag != "code" and element.select_one(_ANY_BOX) is not None


@lru_cache(maxsize=4096)
def _longest_read(classes: str) -> int | None:
    """A few words with a pop-up's class are what opens it. A longer text is the pop-up."""
    if _UNREAD.search(classes):
        return 0
    return _LONGEST_PHRASE if _POP_UP.search(classes) else None
