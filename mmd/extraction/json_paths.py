"""Finds values in JSON: in a reply, or inside a page."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeAlias

from mmd.caching import lazy_pattern
from mmd.errors import PageError
from mmd.extraction import embedded, html
from mmd.extraction.nodes import Item, Json, lines_of
from mmd.extraction.resource import Resource
from mmd.extraction.schema_paths import flattened, json_items, walk
from mmd.extraction.script_data import PageScripts, literals_in
from mmd.language import paths

Query: TypeAlias = Callable[[Any], list[Any]]

_JSON_SCRIPTS = 'script[type*="json" i]:not([type*="ld+json" i])'
_FIRST_KEY = lazy_pattern(r"""(?:(\$\.\.)|\$\.?)?(?:([\w$]+)|\[["']([\w$]+)["']\])?""")


def compile_query(path: str) -> Query:
    if paths.SIMPLE_JSON_PATH.fullmatch(path):
        keys = [key or int(index) for key, index in re.findall(r"([\w@:-]+)|\[(\d+)\]", path)]
        return lambda value: walk([value], keys)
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


def finder(path: str, keeps_arrays: bool = False) -> Callable[[Item, Resource], list[Item]]:
    query = compile_query(path)
    start = _FIRST_KEY.match(path)
    key = (start[2] or start[3] or "").strip("$") if start else ""
    looks_anywhere = bool(start and start[1])

    def in_blocks(blocks: Iterable[Any]) -> list[Any]:
        return [value for block in blocks for value in _in_block(query, block)]

    def in_markup(context: html.Node, resource: Resource) -> list[Any]:
        """The data that is marked as such comes first, then variables, then any literal."""
        is_page = type(context) is html.Document
        if is_page and (found := in_blocks(resource.derived(_page_blocks))):
            return found
        if not (scripts := resource.derived(PageScripts).within(context)):
            return [] if is_page else in_blocks(literals_in(context.text))
        if not is_page:
            marked = [s for s in scripts if s.element == context or s.is_json]
            blocks = [block for script in marked for block in script.data(key)]
            if found := in_blocks(blocks if marked else literals_in(context.text)):
                return found
        if looks_anywhere:
            code = [script for script in scripts if not script.is_json]
            if found := in_blocks(block for script in code for block in script.data(key)):
                return found
        assigned = ({key: value} for script in scripts if key for value in script.assigned(key))
        return next(filter(None, map(query, assigned)), [])

    def find(context: Item, resource: Resource) -> list[Item]:
        if type(context) is Json:
            found = query(context.value)
        elif isinstance(context, html.Element | html.Document):
            found = in_markup(context, resource)
        else:
            found = in_blocks(literals_in(lines_of(context)))
        return [Json(v) for v in found if v is not None] if keeps_arrays else json_items(found)

    return find


def _in_block(query: Query, block: Any) -> list[Any]:
    """JSON-LD may put the same item at the top, in a list or under `@graph`."""
    if found := query(block):
        return found
    members = block.get("@graph", []) if isinstance(block, dict) else block
    return [value for member in flattened([members]) for value in query(member)]


def _page_blocks(resource: Resource) -> list[Any]:
    scripts = map(resource.derived(PageScripts).script, resource.html.select(_JSON_SCRIPTS))
    blocks = [*resource.derived(embedded.json_ld), *(b for s in scripts for b in s.data())]
    for number, reply in enumerate(resource.attachments, 1):
        try:
            blocks.append(Resource(reply).json)
        except PageError as error:
            resource.warn(f"captured reply {number} is left out: {error}")
    return blocks
