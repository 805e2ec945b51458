"""The page as the studio draws it: the very tree that rules read, less all that could act.

It is sent as a list of nodes, not as markup, which a browser could parse into another tree.
"""

import json
from typing import Any

from mmd.extraction import html
from mmd.extraction.nodes import well_formed
from mmd.extraction.resource import Resource
from mmd.web.studio.assets import NOTHING, Assets

MAX_NODES = 200_000
MAX_SOURCE = 2_000_000
_LEFT_OUT = frozenset(
    "script noscript template meta base iframe frame frameset object embed applet source track "
    "animate animateMotion animateTransform set discard".split()
)
# A form's controls could stand in for its own properties; the others would show nothing or play.
_AS_PLAIN_BOX = frozenset({"form", "video", "audio"})
_UNWANTED_ATTRIBUTES = frozenset(
    "href xlink:href src srcset imagesrcset background poster ping target download name "
    "formaction integrity crossorigin referrerpolicy attributionsrc autofocus contenteditable "
    "tabindex accesskey disabled inert usemap is".split()
)
_PICTURE_ATTRIBUTES = ("data-src", "src")
_VALUE_ATTRIBUTES = ("href", "src", "alt", "title", "datetime", "content", "value", "aria-label")


def elements_of(tree: html.Document | None) -> list[html.Element]:
    """The browser and the service name an element by its place in this list."""
    return tree.select("*") if tree else []


def snapshot(page: Resource, assets: Assets) -> dict[str, Any]:
    """Return `nodes` for HTML, or else `source`. A node is [parent, text] or an element:
    [parent, number, tag, namespace, attributes to draw, attributes to offer as values].
    """
    if page.kind != "html":
        source = _source(page)
        return {"source": source[:MAX_SOURCE], "is_cut": len(source) > MAX_SOURCE}
    numbers = {element: number for number, element in enumerate(elements_of(page.html))}
    nodes: list[list[Any]] = []
    pending: list[tuple[html.Node, int]] = [(node, -1) for node in reversed(page.html.children)]
    while pending and len(nodes) < MAX_NODES:
        node, parent = pending.pop()
        if isinstance(node, html.Text):
            is_css = isinstance(node.parent, html.Element) and node.parent.tag == "style"
            nodes.append([parent, assets.in_css(node.data, page.base_url) if is_css else node.data])
        elif isinstance(node, html.Element) and _is_drawn(node):
            number, tag = numbers[node], "div" if node.tag in _AS_PLAIN_BOX else node.tag
            drawn = _attributes(node, assets, page.base_url)
            nodes.append([parent, number, tag, node.namespace.name, drawn, _values(node)])
            pending += [(child, number) for child in reversed(node.children)]
    return {"nodes": nodes, "is_cut": bool(pending)}


def _source(page: Resource) -> str:
    if page.kind == "json":
        return well_formed(json.dumps(page.json, ensure_ascii=False, indent=2))
    return page.text if page.kind == "xml" else ""


def _is_drawn(element: html.Element) -> bool:
    if element.tag == "link":
        return (element.attr("rel") or "").lower().split() == ["stylesheet"]
    return element.tag not in _LEFT_OUT


def _attributes(element: html.Element, assets: Assets, base: str) -> dict[str, str]:
    drawn = {
        name: element.attr(name) or ""
        for name in element.attrs
        if name not in _UNWANTED_ATTRIBUTES and not name.startswith(("on", "data-mmd"))
    }
    if "style" in drawn:
        drawn["style"] = assets.in_css(drawn["style"], base)
    href = element.attr("href") or element.attr("xlink:href")
    if element.tag == "img":
        picture = next(filter(None, map(element.attr, _PICTURE_ATTRIBUTES)), "")
        link = assets.link(picture, base)
        drawn |= {"loading": "lazy"} | ({} if link == NOTHING else {"src": link})
    elif href and element.tag in ("link", "use", "image"):
        drawn["href"] = assets.link(href, base)
    elif href and element.tag == "a":
        drawn["href"] = "#"
    if element.tag in ("a", "button", "input", "select", "textarea", "summary"):
        drawn["tabindex"] = "-1"
    return drawn


def _values(element: html.Element) -> dict[str, str]:
    names = (n for n in element.attrs if n in _VALUE_ATTRIBUTES or n.startswith("data-"))
    return {name: value[:200] for name in names if (value := (element.attr(name) or "").strip())}
