"""The HTML tree. This is the only module that imports turbohtml."""

import copy
import re

import turbohtml
from turbohtml import Document as Document
from turbohtml import Element as Element
from turbohtml import Node as Node
from turbohtml import Text as Text
from turbohtml import XPath as XPath

MAX_DEPTH = 512  # The parser's, and Chromium's.
UNSEEN = frozenset({"script", "style", "template", "noscript"})
BLOCKS = frozenset(
    "address article aside blockquote body br button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu "
    "nav ol option p pre section summary table tbody td textarea tfoot th thead title tr ul".split()
)
_NOT_INLINE = ",".join(sorted(UNSEEN | BLOCKS))
_EMPTY_TAG = r"<(?!br\b)([a-zA-Z][\w:-]*+)([^<>]*)/>"
_EDGE = "\0"  # Marks where a block starts or ends; the parser lets no NUL into text.
_EDGES = re.compile(r"[ \t]*\0[\0\s]*")


def parse(markup: bytes | str, charset: str | None = None, positions: bool = False) -> Document:
    """Build the tree that a browser would. `charset` is the label from the HTTP header."""
    try:
        return turbohtml.parse(
            markup, encoding=charset, positions=positions, allow_declarative_shadow_roots=False
        )
    except LookupError:
        # The standard has a browser go on to the page's own declaration.
        return parse(markup, positions=positions)


def with_end_tags(xhtml: bytes | str) -> bytes | str:
    """Close XHTML's `<script/>` and `<div/>`, which in HTML would swallow what follows."""
    if isinstance(xhtml, str):
        return re.sub(_EMPTY_TAG, r"<\1\2></\1>", xhtml)
    return re.sub(_EMPTY_TAG.encode(), rb"<\1\2></\1>", xhtml)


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


def last_node(document: Document) -> Node:
    """Return the node where the page ends, which tags left open make the deepest."""
    node: Node = document
    while len(node):
        node = node[len(node) - 1]
    return node


def text_of(node: Node) -> str:
    """Return text as a reader sees it: no script or style, one space between blocks and words."""
    if isinstance(node, Element):
        if node.tag in ("script", "style"):
            return node.text.strip()
        if node.select_one(_NOT_INLINE) is None:
            return " ".join(node.text.split())
    return " ".join(_visible(node, " ").split())


def lines_of(node: Node) -> str:
    """Return the text of `node` with its own line breaks, and one more between blocks."""
    text = _visible(node, _EDGE)
    return (_EDGES.sub("\n", text) if _EDGE in text else text).strip()


def paragraphs_of(node: Node) -> list[str]:
    """Return the text of each block or `<br>` line in `node`, with whitespace collapsed."""
    blocks = _visible(node, _EDGE, line_break=_EDGE).split(_EDGE)
    return [text for block in blocks if (text := " ".join(block.split()))]


def _visible(node: Node, edge: str, line_break: str = "\n") -> str:
    if not isinstance(node, Element | Document):
        return getattr(node, "data", "")
    pieces = []
    # A stack, not recursion: pages nest deeper than Python does.
    pending: list[Node | str] = [*reversed(node.children)]
    while pending:
        item = pending.pop()
        if isinstance(item, Text):
            pieces.append(item.data)
        elif isinstance(item, str):
            pieces.append(item)
        elif isinstance(item, Element) and (tag := item.tag) not in UNSEEN:
            if tag in BLOCKS:
                pieces.append(line_break if tag == "br" else edge)
                pending.append(edge if tag != "br" else "")
            if item.select_one(_NOT_INLINE) is None:
                pieces.append(item.text)
            else:
                pending.extend(reversed(item.children))
    return "".join(pieces)
