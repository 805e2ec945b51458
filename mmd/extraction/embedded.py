"""The schema.org data inside a page, as JSON-LD or microdata."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from mmd.extraction import html
from mmd.extraction.resource import Resource

Item: TypeAlias = dict[str, Any]

MAX_DEPTH = 64
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"
# References may form a web that grows without end when written out as a tree.
_MAX_HOPS = 2
_MAX_COPIED_SIZE = 1_000_000
# The text of a property holds that of the properties inside it, so each level reads it again.
_MAX_TEXT_LEVELS = 4

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_LITTER = re.compile(
    rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)|<!\[CDATA\[|\]\]>|<!--|-->|[;\ufeff]", re.DOTALL
)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)
_ESCAPE = re.compile(r"""(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\(')?""")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_GAP = re.compile(r"[\s,]*")
_VOCABULARY = re.compile(r"^(?:(?:https?:)?//(?:www\.)?schema\.org/|schema:)", re.IGNORECASE)
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)

_URL_ATTRIBUTES = dict.fromkeys(("a", "area", "link"), "href") | {"object": "data"}
_URL_ATTRIBUTES |= dict.fromkeys("audio embed iframe img source track video".split(), "src")
_VALUE_ATTRIBUTES = {"time": "datetime", "data": "value", "meter": "value"}
# Pages put these on links, and mean the link's text.
_NAMES = frozenset({"name", "headline", "author", "creator", "genre", "keywords", "recipeCategory"})


def json_ld(resource: Resource) -> list[Any]:
    """Return the value of each JSON-LD block. One that cannot be read is a warning."""
    values: list[Any] = []
    blocks = resource.html.select('script[type*="ld+json" i]')
    for number, block in enumerate(blocks, 1):
        try:
            values += _read_block(block.text)
        except ValueError as error:
            resource.warn(f"JSON-LD block {number} was skipped: {error}")
    return values


def schema_items(resource: Resource) -> list[Item]:
    """Return the page's top-level items, JSON-LD first and then microdata, in one form.

    `@type` is always a list of short names. `@graph` is flattened, `@value` and `@list` are
    unwrapped, and an `@id` reference is replaced by a copy of its item, two references deep and
    never in a circle. Any other property holds one value or a list, as the page gave it.
    """
    blocks = resource.derived(json_ld)
    graph = _Graph(blocks)
    items = [graph.normal(node) for node in _top_nodes(blocks)]
    return [item for item in items if isinstance(item, dict)] + _microdata(resource)


def _read_block(source: str) -> list[Any]:
    try:
        try:
            values = _decode(source)
        except ValueError:
            values = _decode(_repaired(source))
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    if is_too_deep(values):
        raise ValueError(_TOO_DEEP)
    if _SURROGATE.search(source):
        # A text cut in the middle of an emoji could not be written out as UTF-8.
        values = json.loads(json.dumps(values, ensure_ascii=False).encode(errors="replace"))
    return values


def _decode(source: str) -> list[Any]:
    """Read the values in `source`: some pages put several in one block."""
    values, position = [], 0
    while (gap := _GAP.match(source, position)) and gap.end() < len(source):
        value, position = _DECODER.raw_decode(source, gap.end())
        values.append(value)
    return values


def _repaired(source: str) -> str:
    """Drop what is JavaScript but not JSON: comments, semicolons, last commas, odd escapes."""
    source = _LAST_COMMA.sub(r"\1", _LITTER.sub(r"\1", source))
    return _ESCAPE.sub(lambda escape: escape[1] or escape[2] or "\\\\", source)


def _levels(values: list[Any]) -> Iterator[list[Any]]:
    """Yield the objects and arrays in `values`, one level of nesting at a time."""
    while level := [value for value in values if type(value) in (dict, list)]:
        yield level
        values = [each for one in level for each in (one.values() if type(one) is dict else one)]


def is_too_deep(values: list[Any]) -> bool:
    return any(depth >= MAX_DEPTH for depth, _ in enumerate(_levels(values)))


def _top_nodes(value: Any) -> Iterator[Item]:
    if isinstance(value, list):
        for each in value:
            yield from _top_nodes(each)
    elif isinstance(value, dict):
        if "@graph" not in value or "@type" in value:
            yield value
        yield from _top_nodes(value.get("@graph"))


def _short_types(types: Any) -> list[str]:
    names = types if isinstance(types, list) else [types]
    return [_VOCABULARY.sub("", name.strip()).rstrip("/") for name in names if type(name) is str]


class _Graph:
    """The JSON-LD nodes of one page, with each `@id` known."""

    def __init__(self, blocks: list[Any]) -> None:
        self._spare_copies = _MAX_COPIED_SIZE
        self._by_id: dict[str, Item] = {}
        for level in _levels(blocks):
            for node in level:
                if type(node) is dict and type(name := node.get("@id")) is str and len(node) > 1:
                    known = self._by_id.setdefault(name, {})
                    known.update({key: node[key] for key in node if key not in known})

    def normal(self, value: Any, inside: tuple[str, ...] = (), hops: int = 0) -> Any:
        """Return `value` in the normal form. `inside` holds the `@id`s of the items around it."""
        if isinstance(value, list):
            return self._normal_all(value, inside, hops)
        if not isinstance(value, dict):
            return value
        for wrapping in ("@value", "@list", "@set"):
            if wrapping in value:
                return self.normal(value[wrapping], inside, hops)
        if isinstance(name := value.get("@id"), str):
            is_reference = len(value) == 1 + ("@type" in value)
            if is_reference and name not in inside and hops < _MAX_HOPS and self._spare_copies > 0:
                value, hops = self._by_id.get(name, value), hops + 1
            inside = (*inside, name)
        keys = [key for key in value if key not in ("@context", "@graph", "@type")]
        values = self._normal_all([value[key] for key in keys], inside, hops)
        names = [_VOCABULARY.sub("", key) if ":" in key else key for key in keys]
        return {"@type": _short_types(value.get("@type")), **dict(zip(names, values, strict=True))}

    def _normal_all(self, values: list[Any], inside: tuple[str, ...], hops: int) -> list[Any]:
        if hops:
            self._spare_copies -= sum(
                16 + len(each) if type(each) is str else 16 for each in values
            )
        return [each if type(each) is str else self.normal(each, inside, hops) for each in values]


def _microdata(resource: Resource) -> list[Item]:
    scopes = resource.html.select("[itemscope], [itemtype]")
    if not scopes:
        return []
    items = {scope: _empty_item(scope) for scope in scopes}
    borrowers = {name: scope for scope in scopes for name in (scope.attr("itemref") or "").split()}
    depths: dict[html.Element, int] = {}
    text_levels: dict[html.Element | None, int] = {}
    nested = set()
    for element in resource.html.select("[itemprop]"):
        owner = _owner(element, borrowers if element not in items else {})
        outer = element.parent.closest("[itemprop]") if element.parent else None
        text_levels[element] = text_levels.get(outer, 0) + (element not in items)
        if owner is None or text_levels[element] > _MAX_TEXT_LEVELS:
            continue
        if element in items:
            depths[element] = depths.get(owner, 0) + 1
            if depths[element] >= MAX_DEPTH:
                continue
            nested.add(element)
        for name in _short_types((element.attr("itemprop") or "").split()):
            value = items.get(element) or _property_value(element, name, resource)
            _add(items[owner], name, value)
    return [item for scope, item in items.items() if scope not in nested]


def _empty_item(scope: html.Element) -> Item:
    item: Item = {"@type": _short_types((scope.attr("itemtype") or "").split())}
    if name := scope.attr("itemid"):
        item["@id"] = name
    return item


def _owner(element: html.Element, borrowers: dict[str, html.Element]) -> html.Element | None:
    """Return the item that has `element` as a property, by `itemref` or by holding it."""
    if borrowers:
        for node in (element, *element.ancestors):
            if not isinstance(node, html.Element) or node.matches("[itemscope], [itemtype]"):
                break
            if (name := node.attr("id")) in borrowers:
                return borrowers[name]
    return element.parent.closest("[itemscope], [itemtype]") if element.parent else None


def _property_value(element: html.Element, name: str, resource: Resource) -> str:
    if (content := element.attr("content")) is not None:
        return content.strip()
    tag = element.tag
    if tag == "a" and name in _NAMES and (text := html.text_of(element)):
        return text
    if tag in _URL_ATTRIBUTES and (reference := element.attr(_URL_ATTRIBUTES[tag])):
        return resource.resolve(reference) or ""
    if value := element.attr(_VALUE_ATTRIBUTES.get(tag, "datetime")):
        return value.strip()
    return "\n".join(html.paragraphs_of(element))


def _add(item: Item, name: str, value: Any) -> None:
    if not value or name.startswith("@"):
        return
    if name not in item:
        item[name] = value
    elif isinstance(item[name], list):
        item[name].append(value)
    else:
        item[name] = [item[name], value]
