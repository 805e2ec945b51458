"""Finds values in a page's schema.org items, by a path of keys."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction import embedded, html
from mmd.extraction.nodes import Item, Json, lines_of
from mmd.extraction.resource import Resource
from mmd.extraction.schema_names import FIRST_ITEM

_LIST_ITEMS = frozenset({"ListItem", "HowToStep", "HowToDirection", "HowToTip"})
_NUMBERING = lazy_pattern(r"\w*\W*\d+\W*")


def walk(values: list[Any], keys: list[Any]) -> list[Any]:
    """One value and a list of values are treated alike."""
    for key in keys:
        if isinstance(key, int):
            values = [item for value in values for item in flattened([value])[key : key + 1]]
        elif len(values) == 1 and type(only := values[0]) is dict:
            values = [only[key]] if key in only else []
        else:
            values = [item[key] for item in flattened(values) if type(item) is dict and key in item]
    return values


def flattened(values: list[Any]) -> list[Any]:
    return [item for value in values for item in (value if type(value) is list else (value,))]


def json_items(values: list[Any]) -> list[Item]:
    if len(values) == 1 and type(only := values[0]) is not list:
        return [] if only is None else [Json(only)]
    return [Json(value) for value in flattened(values) if value is not None]


def finder(path: str, as_lines: bool = False) -> Callable[[Item, Resource], list[Item]]:
    """`Recipe.author.name` starts at the items of a type; `author.name`, at the context."""
    keys = path.split(".")
    types = set(keys.pop(0).lower().split("|")) if path[0].isupper() else None

    def find(context: Item, resource: Resource) -> list[Item]:
        if type(context) is Json:
            items = [context.value]
        elif isinstance(context, html.Document):
            items = resource.derived(embedded.schema_items)
        else:
            return []
        if types:
            items = _of_type(items, types)
            if not items and type(context) is html.Document:
                items = _of_type(resource.derived(embedded.items_in_scripts), types)
        found = walk(items, keys)
        return json_items(list(_outline(found)) if as_lines else found)

    return find


def _outline(values: list[Any]) -> Iterator[Any]:
    """Read schema.org's lists as a person would: each heading, then what stands under it."""
    for value in flattened(values):
        if not isinstance(value, dict):
            yield value
        elif "itemListElement" in value:
            yield value.get("name")
            yield from _outline([value["itemListElement"]])
        elif "text" in value and _LIST_ITEMS.intersection(
            map(str, flattened([value.get("@type")]))
        ):
            name, text = (lines_of(Json(value.get(key))) for key in ("name", "text"))
            # A name is often only the item's number, or the start of its text.
            if not (_letters(text).startswith(_letters(name)) or _NUMBERING.fullmatch(name)):
                yield name
            yield value["text"]
        else:
            yield value


def _letters(text: str) -> str:
    return re.sub(r"<[^<>]*>|&#?\w*;?|[\W_]", "", text.lower())


def _of_type(level: list[Any], types: set[str]) -> list[Any]:
    """Return the outermost items of these types, which are in lower case."""
    if FIRST_ITEM.lower() in types:
        return level[:1]
    while level := list({id(v): v for v in flattened(level) if isinstance(v, dict)}.values()):
        names = [[str(n).lower() for n in flattened([item.get("@type")])] for item in level]
        if found := [item for item, own in zip(level, names, strict=True) if types & {*own}]:
            return found
        level = [value for item in level for value in item.values()]
    return []
