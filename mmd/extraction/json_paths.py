"""Finds values in JSON: in a reply, inside a page, or in the page's schema.org items."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from mmd.extraction import embedded, html
from mmd.extraction.nodes import Item, Json, lines_of
from mmd.extraction.resource import Resource
from mmd.language import paths

Query: TypeAlias = Callable[[Any], list[Any]]

FIRST_ITEM = "Thing"  # Every item is a Thing, so a schema path that starts so takes the first.
_JSON_SCRIPTS = 'script[type*="json" i]:not([type*="ld+json" i])'
_LIST_ITEMS = frozenset({"ListItem", "HowToStep", "HowToDirection", "HowToTip"})
_NUMBERING = re.compile(r"\w*\W*\d+\W*")
_decode_start = json.JSONDecoder(strict=False).raw_decode


def compile_query(path: str) -> Query:
    if paths.SIMPLE_JSON_PATH.fullmatch(path):
        keys = [key or int(index) for key, index in re.findall(r"([\w@:-]+)|\[(\d+)\]", path)]
        return lambda value: _walk([value], keys)
    # The library is slow to import, and a rule that is only a fallback may never run.
    compiled = cache(lambda: _compile_full_query(path))
    return lambda value: compiled()(value)


def _compile_full_query(path: str) -> Query:
    import jsonpath_rfc9535

    query = jsonpath_rfc9535.compile(paths.full_json_path(path))

    def find(value: Any) -> list[Any]:
        try:
            return list(query.find(value).values())
        except jsonpath_rfc9535.JSONPathError as error:
            raise ValueError(str(error)) from None

    return find


def _walk(values: list[Any], keys: list[Any]) -> list[Any]:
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


def finder(path: str, keeps_arrays: bool = False) -> Callable[[Item, Resource], list[Item]]:
    query = compile_query(path)
    first_key = re.match(r"(?:\$\.)?([\w$]*)", path)
    variable = first_key[1].strip("$") if first_key else ""

    def find(context: Item, resource: Resource) -> list[Item]:
        if type(context) is Json:
            found = query(context.value)
        else:
            found = [
                value for block in _blocks(context, resource) for value in _in_block(query, block)
            ]
            if not found and variable and isinstance(context, html.Node):
                found = next(filter(None, map(query, _assigned(variable, context, resource))), [])
        return [Json(v) for v in found if v is not None] if keeps_arrays else _items(found)

    return find


def _items(values: list[Any]) -> list[Item]:
    return [Json(value) for value in flattened(values) if value is not None]


def _in_block(query: Query, block: Any) -> list[Any]:
    """JSON-LD may put the same item at the top, in a list or under `@graph`."""
    if found := query(block):
        return found
    members = block.get("@graph", []) if isinstance(block, dict) else block
    return [value for member in flattened([members]) for value in query(member)]


def _blocks(context: Item, resource: Resource) -> list[Any]:
    if isinstance(context, html.Document):
        return resource.derived(_page_blocks)
    if isinstance(context, html.Element) and (scripts := context.select('script[type*="json" i]')):
        return [block for script in scripts for block in parse_json(script.text)]
    return parse_json(context.text if isinstance(context, html.Element) else lines_of(context))


def _page_blocks(resource: Resource) -> list[Any]:
    others = (
        block for script in resource.html.select(_JSON_SCRIPTS) for block in parse_json(script.text)
    )
    return [*resource.derived(embedded.json_ld), *others]


def parse_json(text: str, start: int | None = None) -> list[Any]:
    """Read the JSON that starts at the first bracket; code may stand around it."""
    if start is None:
        bracket = re.search(r"[{\[]", text)
        start = bracket.start() if bracket else len(text)
    try:
        return [_decode_start(text, start)[0]]
    except (ValueError, RecursionError):
        return []


def _assigned(variable: str, context: html.Node, resource: Resource) -> Iterator[dict[str, Any]]:
    """Yield `{variable: value}` for each `variable = {…}` in the scripts."""
    assignment = re.compile(
        rf"""{re.escape(variable)}(?<![\w$].{{{len(variable)}}})["'\]]*\s*[=:]\s*(?=[{{\[])"""
    )
    is_page = isinstance(context, html.Document)
    for script in resource.derived(_page_scripts) if is_page else _scripts(context):
        if variable not in script.starts:
            script.starts[variable] = [match.end() for match in assignment.finditer(script.source)]
        for start in script.starts[variable]:
            if start not in script.values:
                script.values[start] = parse_json(script.source, start)
            yield from ({variable: value} for value in script.values[start])


class _Script(NamedTuple):
    """A script's source, and what has been read of it, since many rules ask for the same data."""

    source: str
    starts: dict[str, list[int]]
    values: dict[int, list[Any]]


def _scripts(node: html.Node) -> list[_Script]:
    is_script = isinstance(node, html.Element) and node.tag == "script"
    return [
        _Script(script.text, {}, {}) for script in ([node] if is_script else node.select("script"))
    ]


def _page_scripts(resource: Resource) -> list[_Script]:
    return _scripts(resource.html)


def schema_finder(path: str, as_lines: bool = False) -> Callable[[Item, Resource], list[Item]]:
    """`Recipe.author.name` starts at the items of a type; `author.name`, at the context."""
    keys = path.split(".")
    types = set(keys.pop(0).split("|")) if path[0].isupper() else None

    def find(context: Item, resource: Resource) -> list[Item]:
        if type(context) is Json:
            items = [context.value]
        elif isinstance(context, html.Document):
            items = resource.derived(embedded.schema_items)
        else:
            return []
        if types:
            items = items[:1] if FIRST_ITEM in types else _of_type(items, types)
        found = _walk(items, keys)
        return _items(list(_outline(found)) if as_lines else found)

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
    """Return the outermost items of these types."""
    while level := list({id(v): v for v in flattened(level) if isinstance(v, dict)}.values()):
        names = [map(str, flattened([item.get("@type")])) for item in level]
        if found := [item for item, own in zip(level, names, strict=True) if types & {*own}]:
            return found
        level = [value for item in level for value in item.values()]
    return []
