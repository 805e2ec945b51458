"""The page as the studio draws it: the very tree that rules read, less all that could act.

It is sent as a list of nodes, not as markup, which a browser could parse into another tree.
"""

from typing import Any

import msgspec

from mmd.authoring.page_index.data import Datum
from mmd.extraction import html
from mmd.extraction.nodes import well_formed
from mmd.extraction.pictures import picture_source
from mmd.extraction.resource import Resource
from mmd.repository import Repository
from mmd.web.studio.assets import NOTHING, Assets
from mmd.web.studio.places import places_of

MAX_NODES = 200_000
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
_VALUE_ATTRIBUTES = ("href", "src", "alt", "title", "datetime", "content", "value", "aria-label")


def snapshot(repository: Repository, page: Resource, assets: Assets) -> bytes:
    """A node is [parent, text] or an element:
    [parent, number, tag, namespace, attributes to draw, attributes to offer as values].
    """
    nodes = _markup(page, assets) if page.kind == "html" else _data(page)
    about = {"type": page.mime_type, "is_data": page.kind != "html"}
    return msgspec.json.encode(about | {"nodes": nodes, "is_cut": len(nodes) >= MAX_NODES})


def _markup(page: Resource, assets: Assets) -> list[list[Any]]:
    numbers = {element: number for number, element in enumerate(places_of(page))}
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
    return nodes


def _data(page: Resource) -> list[list[Any]]:
    """Each value is a box of its own. Styles draw its key, which is thus no part of its text."""
    nodes: list[list[Any]] = []
    numbers: dict[Datum | None, int] = {None: -1}
    for number, datum in enumerate(places_of(page)):
        assert isinstance(datum, Datum)
        if len(nodes) >= MAX_NODES:
            break
        numbers[datum] = number
        drawn = {"data-mmd-key": well_formed(datum.key)} if isinstance(datum.key, str) else {}
        is_branch = not datum.is_leaf and datum.value is not None
        tag = "ol" if isinstance(datum.value, list) else "section" if is_branch else "div"
        nodes.append([numbers[datum.parent], number, tag, "HTML", drawn, {}])
        if datum.is_leaf:
            nodes.append([number, well_formed(datum.text)])
    return nodes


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
        link = assets.link(picture_source(element) or element.attr("src") or "", base)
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
    values = {name: (element.attr(name) or "").strip() for name in names}
    if element.tag == "img":
        values["src"] = picture_source(element)
    return {name: value[:200] for name, value in values.items() if value}
