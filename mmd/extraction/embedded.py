"""The schema.org data inside a page, as JSON-LD or microdata."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from typing import Any, TypeAlias

from mmd.caching import lazy_pattern
from mmd.extraction.microdata import microdata
from mmd.extraction.resource import Resource
from mmd.extraction.schema_names import MAX_DEPTH, short_name, short_types

Item: TypeAlias = dict[str, Any]

_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"
# References may form a web that grows without end when written out as a tree.
_MAX_HOPS = 2
_MAX_COPIED_SIZE = 1_000_000

_JSON_LD = 'script[type*="ld+json" i]'
_ESCAPED_START = lazy_pattern(r'[^"]{0,200}?[{\[]\s*&(?:quot|#0*34|#x22);')
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_LITTER = lazy_pattern(
    rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)|<!\[CDATA\[|\]\]>|-->|[;\ufeff]"
    r"|<!--(?:(?![\s/]*+[{\[])(?:(?!<!--).)*?-->)?",  # A comment, unless it is around the data.
    re.DOTALL,
)
_LAST_COMMA = lazy_pattern(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)
_ESCAPE = lazy_pattern(r"""(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\(')?""")
_SURROGATE = lazy_pattern(r"\\u[dD][89a-fA-F]")
_GAP = lazy_pattern(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def json_ld(resource: Resource) -> list[Any]:
    """Return the value of each JSON-LD block. One that cannot be read is a warning."""
    values: list[Any] = []
    blocks = resource.html.select(_JSON_LD)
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
    return _items(resource.derived(json_ld)) + microdata(resource)


def items_in_scripts(resource: Resource) -> list[Item]:
    """Return the JSON-LD that scripts hold, to put into the page when they run."""
    if not any("schema.org" in s.text for s in resource.html.select(f"script:not({_JSON_LD})")):
        return []
    from mmd.extraction.script_data import PageScripts

    scripts = resource.derived(PageScripts).all
    level = [b for s in scripts if not s.element.matches(_JSON_LD) for b in s.data("schema.org")]
    blocks: list[Any] = []
    for value in level:  # It grows while it is read.
        if type(value) is dict and "schema.org" in str(value.get("@context")):
            blocks += [] if is_too_deep([value]) else [value]
        elif type(value) in (dict, list):
            level += value.values() if type(value) is dict else value
        elif type(value) is str and '"@context"' in value:
            with suppress(ValueError):
                blocks += _read_block(value)
    return _items(blocks)


def _items(blocks: list[Any]) -> list[Item]:
    graph = _Graph(blocks)
    return [item for item in map(graph.normal, _top_nodes(blocks)) if isinstance(item, dict)]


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
    source = unescape(source) if _ESCAPED_START.match(source) else source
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
        names = [short_name(key) if ":" in key else key for key in keys]
        return {"@type": short_types(value.get("@type")), **dict(zip(names, values, strict=True))}

    def _normal_all(self, values: list[Any], inside: tuple[str, ...], hops: int) -> list[Any]:
        if hops:
            self._spare_copies -= sum(
                16 + len(each) if type(each) is str else 16 for each in values
            )
        return [each if type(each) is str else self.normal(each, inside, hops) for each in values]
