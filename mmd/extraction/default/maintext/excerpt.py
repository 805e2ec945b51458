"""Copies chosen blocks of a page into a tree of their own, for the Markdown converter."""

from __future__ import annotations

import copy
from collections.abc import Iterable

from mmd.extraction.default.layout import Block, Layout
from mmd.extraction.html import Element, Node, Text

# A row without its empty cells would have its values under the wrong headings.
_SHAPING = frozenset({"td", "th", "br"})
_ATTRIBUTES = "href", "class", "colspan", "rowspan", "start"


def excerpt(layout: Layout, blocks: list[Block], pictures: Iterable[Element]) -> Element:
    root = layout.root.element
    # The converter knows fewer elements as blocks, and would join their words.
    ends = {node for block in blocks if block.box.tag != "pre" for node in block.nodes[-1:]}
    whole: set[Node] = {*(node for block in blocks for node in block.nodes), *pictures}
    around: set[Node | None] = {root, None}
    for node in whole:
        parent = node.parent
        while parent is not None and parent not in around:
            around.add(parent)
            parent = parent.parent

    def copied(element: Element) -> Element:
        attributes = {name: value for name in _ATTRIBUTES if (value := element.attr(name))}
        # A typing slip gives a tag a name that the parser takes and the constructor refuses.
        tag = element.tag if element.tag.replace("-", "").isalnum() else "span"
        result = Element("div" if tag == "noscript" else tag, attributes)
        for child in element.children:
            if child in layout.set_apart:
                result.append(Text(" "))
            if child in whole:
                result.append(copy.deepcopy(child))
            elif type(child) is Element and (child in around or child.tag in _SHAPING):
                result.append(copied(child))
            elif type(child) is Text and child.data.isspace():
                result.append(Text(" "))
            if child in ends:
                result.append(Text(" "))
        return result

    return copied(root)
