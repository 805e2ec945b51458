"""The HTML tree, which turbohtml builds."""

import copy
import re

import turbohtml
from turbohtml import Document as Document
from turbohtml import Element as Element
from turbohtml import Node as Node
from turbohtml import Text as Text
from turbohtml import XPath as XPath

from mmd.caching import lazy_pattern
from mmd.extraction.inline_text import END, RAISED, SMALL, unmasked, without_marks
from mmd.extraction.inline_text import raised as raised

MAX_DEPTH = 512  # The parser's, and Chromium's.
UNSEEN = frozenset(
    "script style template noscript rt rp iframe video audio datalist noembed".split()
)
HIDDEN = ",".join(
    ["[hidden]:not([hidden=until-found i])"]
    + [
        f'[style*="{name}{colon}{value}" i]'
        for name, value in (("display", "none"), ("visibility", "hidden"))
        for colon in (":", ": ", " : ")
    ]
)
BLOCKS = frozenset(
    "address article aside blockquote body br button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu "
    "nav ol option p pre section summary table tbody td textarea tfoot th thead title tr ul".split()
)
# What may make a text differ from its characters in a row. Ruling out the usual inline tags is
# much faster than listing the blocks, and any other tag only takes the longer way.
_NOT_INLINE = (
    ":not(a,span,b,i,strong,em,img,code,small,time,u,font,abbr,cite,label,sub,link,meta,bdi,wbr)"
)
_SPECIAL_ATTRIBUTES = "[hidden],[style*=none i],[style*=hidden i],[data-cfemail]"
_SPECIAL = f"sup,desc,title,{_SPECIAL_ATTRIBUTES}"
_NOT_PLAIN = f"{_NOT_INLINE},{_SPECIAL_ATTRIBUTES}"
# Hidden MathML is kept: it is the text of a formula that the page shows as a picture.
_LEFT_OUT = f":is({HIDDEN}):not(:has(> math)),svg title,svg desc"
_NOTE_MARK = lazy_pattern(r"[\[(][^\[\]()]{1,30}[\])]|[*†‡§]+|\d{1,2}\)")
_CENTS = "small, [class*=cents i], [class*=fraction i], [class*=decimal i]"
_EMPTY_TAG = r"<(?!br\b)([a-zA-Z][\w:-]*+)([^<>]*)/>"
_EDGE = "\0"  # Marks where a block starts or ends; the parser lets no NUL into text.


def parse(
    markup: bytes | str,
    charset: str | None = None,
    positions: bool = False,
    scripting: bool = False,
) -> Document:
    """Build the tree that a browser would. `charset` is the label from the HTTP header."""
    try:
        return turbohtml.parse(
            markup,
            encoding=charset,
            detect_encoding=True,
            positions=positions,
            scripting=scripting,
            allow_declarative_shadow_roots=False,
        )
    except LookupError:
        # The standard has a browser go on to the page's own declaration.
        return parse(markup, None, positions, scripting)


def with_end_tags(xhtml: bytes | str) -> bytes | str:
    """Close XHTML's `<script/>` and `<div/>`, which in HTML would swallow what follows."""
    if isinstance(xhtml, str):
        return re.sub(_EMPTY_TAG, r"<\1\2></\1>", xhtml)
    return re.sub(_EMPTY_TAG.encode(), rb"<\1\2></\1>", xhtml)


def detected(body: bytes) -> str:
    from turbohtml.detect import detect

    return detect(body).encoding or "windows-1252"


def decode(body: bytes, encoding: str) -> str:
    """Decode by the standard's tables, which differ from Python's codecs of the same names."""
    import turbohtml.detect  # noqa: F401  (registers the codecs)

    return body.decode(f"whatwg-{encoding.lower()}", errors="replace").removeprefix("\ufeff")


def without(element: Element, css: str) -> Element:
    """Return `element`, or a copy of it that lacks what `css` selects. Raises `ValueError`."""
    return element if element.select_one(css) is None else copy.deepcopy(element).remove(css)


def is_flattened(node: Node) -> bool:
    """Tell whether `node` lies so deep that the parser gave its content to its parent."""
    return len(list(node.ancestors)) >= MAX_DEPTH


def swallows_page(last: Node) -> bool:
    """Tell whether a tag left open in a `noscript`, as `<iframe/>` is, has the rest as text."""
    holder = last.parent if type(last) is Text else None
    return bool(
        holder and holder.matches("iframe, noscript *") and "</noscript" in last.text.lower()
    )


def last_node(document: Document) -> tuple[Node, int]:
    """Return the node where the page ends, which tags left open make the deepest, and its depth."""
    node: Node = document
    depth = 0
    while count := len(node):
        node, depth = node[count - 1], depth + 1
    return node, depth


def is_hidden(element: Element) -> bool:
    """Tell whether the element's own attributes hide it. Style sheets are not read."""
    return element.matches(HIDDEN)


def text_of(node: Node) -> str:
    """Return text as a reader sees it, with one space between blocks and words.

    What is hidden inside `node` is left out, but `node` itself may be hidden.
    """
    if type(node) is Element:
        if node.tag in ("script", "style"):
            return node.text.strip()
        # A selector is compiled anew for each tree, which a leaf is spared.
        is_plain = (len(node) == 1 and type(node[0]) is Text) or node.select_one(_NOT_PLAIN) is None
        if is_plain and node.attr("data-cfemail") is None:
            return " ".join(node.text.split())
    return " ".join(_visible(node, " ").split())


def figure_of(node: Node) -> str:
    """Return the text for a number or date: no footnote marks, and no digits joined at a tag."""
    if _is_leaf(node) or (len(node) == 1 and _is_leaf(node[0]) and not node.select_one("sup")):
        return text_of(node)
    return " ".join(_visible(node, " ", is_figure=True).split())


def _is_leaf(node: Node) -> bool:
    return len(node) == 1 and type(node[0]) is Text


def lines_of(node: Node) -> str:
    """Return the text of `node` with its own line breaks, and one more between blocks."""
    blocks = _visible(node, _EDGE).split(_EDGE)
    return "\n".join([text for block in blocks if (text := block.lstrip().rstrip(" \t"))]).rstrip()


def paragraphs_of(node: Node) -> list[str]:
    """Return the text of each block or `<br>` line in `node`, with whitespace collapsed."""
    blocks = _visible(node, _EDGE, line_break=_EDGE).split(_EDGE)
    return [text for block in blocks if (text := " ".join(block.split()))]


def _visible(node: Node, edge: str, line_break: str = "\n", is_figure: bool = False) -> str:
    if not isinstance(node, (Element, Document)):
        return getattr(node, "data", "")
    special = _with_ancestors(node.select("*" if is_figure else _SPECIAL), node)
    pieces: list[str] = []
    # A stack, not recursion: pages nest deeper than Python does.
    pending = _content(node)
    while pending:
        item = pending.pop()
        if type(item) is Text:
            if is_figure and pieces and pieces[-1][-1:].isdecimal() and item.data[:1].isdecimal():
                pieces.append(" " * _is_at_a_tag(item))
            pieces.append(item.data)
        elif type(item) is str:
            pieces.append(item)
        elif type(item) is Element and (tag := item.tag) not in UNSEEN:
            if (is_special := special and item in special) and item.matches(_LEFT_OUT):
                continue
            if tag in BLOCKS:
                pieces.append(line_break if tag == "br" else edge)
                pending.append(edge if tag != "br" else "")
            if is_special:
                pending += _special_content(item, is_figure)
            elif item.select_one(_NOT_INLINE) is None:
                pieces.append(item.text)
            else:
                pending += reversed(item.children)
    text = "".join(pieces)
    return without_marks(text) if special and END in text else text


def _with_ancestors(elements: list[Element], top: Node) -> set[Node]:
    found: set[Node] = set()
    for element in elements:
        node: Node | None = element
        while node is not None and node != top and node not in found:
            found.add(node)
            node = node.parent
    return found


def _content(node: Node) -> list[Node | str]:
    """Return what a node shows, last first."""
    code = type(node) is Element and node.attr("data-cfemail")
    return [address] if code and (address := unmasked(code)) else [*reversed(node.children)]


def _special_content(element: Element, is_figure: bool) -> list[Node | str]:
    if (tag := element.tag) in ("sup", "a") and _is_note_mark(element):
        return [] if is_figure else [raised(element.text)]
    if tag == "sup" or (is_figure and element.matches(_CENTS)):
        return [END, *_content(element), RAISED if tag == "sup" else SMALL]
    return _content(element)


def _is_at_a_tag(text: Text) -> bool:
    """A comment or a search's highlight may stand in the middle of a number."""
    before = text.previous_sibling or text.parent
    return type(before) is Element and before.tag not in ("mark", "wbr")


def _is_note_mark(element: Element) -> bool:
    """A footnote's mark is short and raised, and is a link, in brackets or a sign."""
    if element.tag == "a":
        is_mark = len(element) == 1 and type(element[0]) is Element and element[0].matches("sup")
        is_mark = is_mark or element.attr("role") == "doc-noteref"
    else:
        is_mark = bool(element.select_one("a") or _NOTE_MARK.fullmatch(element.text.strip()))
    return is_mark and element.select_one("style, script") is None and len(element.text) < 40
