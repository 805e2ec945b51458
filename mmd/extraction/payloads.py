"""Unpacks the forms in which Next.js and Nuxt send a page's data. Each refers to its own parts."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction.javascript import LiteralReader

_ROW = re.compile(rb"([0-9a-f]{1,8}):(?:([A-Za-z])([0-9a-f]{1,8}),)?")
_REFERENCE = lazy_pattern(r"\$[@QW]?([0-9a-f]{1,8})((?::[^:]+)*)")
_NO_VALUE = lazy_pattern(r"\$(?:undefined|NaN|-?Infinity|-0|[A-Zh][0-9a-f]+|S.*)?")
_ELEMENT_PARTS = {"type": 1, "key": 2, "props": 3}
_NUXT_2 = lazy_pattern(r"__NUXT__\s*=\s*\(?function\s*\(([\w$,\s]*)\)\s*\{")
_STATEMENT = lazy_pattern(r"[;\s]*(?:return\s*|([\w$]+)(?:\.([\w$]+)|\[(\d{1,6})\])\s*=\s*)")


class _Budget:
    """Parts that refer to each other can stand for a tree that has no end."""

    def __init__(self, size: int) -> None:
        self._spare = 1_000_000 + 20 * size

    def spend(self, value: Any) -> Any:
        self._spare -= 8 + len(value) if type(value) is str else 8
        if self._spare < 0:
            raise ValueError("the data in the page's scripts refers to itself too much")
        return value


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    if type(value) is dict:
        return {key: change(member) for key, member in value.items()}
    return [change(member) for member in value] if type(value) is list else value


def next_flight(stream: str) -> list[Any]:
    """Return the rows of React's server components, with references replaced by their data."""
    rows = dict(_rows(stream.encode(errors="replace")))
    budget, open_references = _Budget(len(stream)), set()

    def expand(value: Any) -> Any:
        if type(budget.spend(value)) is not str or value[:1] != "$":
            return _mapped(value, expand)
        if not (reference := _REFERENCE.fullmatch(value)):
            if value[1:2] == "$" or re.match(r"\$(?:D\d{4}-|n-?\d)", value):
                return value[1:] if value[1] == "$" else value[2:]
            return None if _NO_VALUE.fullmatch(value) else value
        if value in open_references:
            return None
        target = rows.get(reference[1])
        if type(target) is bytes:  # Long text, in which `$` means nothing.
            return budget.spend(target.decode(errors="replace"))
        open_references.add(value)
        for key in reference[2].split(":")[1:]:
            target = _member(expand(target) if type(target) is str else target, key)
        target = expand(target)
        open_references.remove(value)
        return target

    # A row that another has taken in would be found twice.
    taken = set(re.findall(r'"\$[@QW]?([0-9a-f]+)"', stream))
    names = [name for name, row in rows.items() if type(row) in (dict, list)]
    return [expand(f"${name}") for name in [n for n in names if n not in taken] or names[:1]]


def _rows(stream: bytes) -> Iterator[tuple[str, Any]]:
    """A row is `id:JSON` on a line; or `id:T`, a length in bytes, a comma and text."""
    position = 0
    while position < len(stream):
        row = _ROW.match(stream, position)
        if row and row[2]:
            position = row.end() + int(row[3], 16)
            if row[2] == b"T":
                yield row[1].decode(), stream[row.end() : position]
            continue
        position = stream.find(b"\n", position) + 1 or len(stream)
        if row:
            with suppress(ValueError):  # Rows that load modules start with a letter.
                yield row[1].decode(), json.loads(stream[row.end() : position])


def _member(value: Any, key: str) -> Any:
    if type(value) is list:
        index = (
            int(key) if key.isdecimal() and len(key) < 9 else _ELEMENT_PARTS.get(key, len(value))
        )
        return value[index] if index < len(value) else None
    return value.get(key) if type(value) is dict else None


def nuxt_3(table: Any, size: int) -> Any:
    """Rebuild what `devalue` has flattened: each member is the index of its value in `table`."""
    budget, open_indexes = _Budget(size), set()

    def expand(index: Any) -> Any:
        budget.spend(None)
        if type(index) is not int or not 0 <= index < len(table) or index in open_indexes:
            return None
        open_indexes.add(index)
        value = budget.spend(table[index])
        is_tagged = type(value) is list and value and type(value[0]) is str
        value = tagged(*value) if is_tagged else _mapped(value, expand)
        open_indexes.remove(index)
        return value

    def tagged(tag: str, *parts: Any) -> Any:
        if tag == "Set":
            return [*map(expand, parts)]
        if tag in ("Map", "null"):
            keys = map(expand, parts[::2]) if tag == "Map" else parts[::2]
            return dict(zip(map(str, keys), map(expand, parts[1::2]), strict=False))
        if not parts or tag.startswith("Empty"):
            return None
        # A date is written out. Nuxt's own tags, such as `Reactive`, wrap a value.
        return budget.spend(parts[0]) if type(parts[0]) is str else expand(parts[0])

    return expand(0) if type(table) is list else table


def nuxt_2(source: str) -> Any:
    """Read `__NUXT__=(function(a,b){a.x=b;return {…}}({},2))`, whose arguments are the values."""
    if not (function := _NUXT_2.search(source)):
        return None
    reader = LiteralReader(source)
    reader.value_at(function.end() - 1)  # To the end of its body.
    reader.position += reader.next_sign() == ")"
    reader.position += reader.next_sign() == "("
    names = map(str.strip, function[1].split(","))
    # An array that the body fills is given as `Array(3)`.
    variables = dict(zip(names, reader.items() or (), strict=False))
    variables |= {name: [] for name in re.findall(r"[{;]([\w$]+)\[0\]=", source)}
    reader, position = LiteralReader(source, variables), function.end()
    while statement := _STATEMENT.match(source, position):
        value, position = reader.value_at(statement.end()), reader.position
        if not statement[1]:
            return _unshared(value, _Budget(len(source)), set())
        if type(shared := variables.get(statement[1])) is dict:
            shared[statement[2] or statement[3]] = value
        elif type(shared) is list and statement[3] and int(statement[3]) == len(shared):
            shared.append(value)
    return None


def _unshared(value: Any, budget: _Budget, around: set[int]) -> Any:
    if id(budget.spend(value)) in around:
        return None
    around.add(id(value))
    copy = _mapped(value, lambda member: _unshared(member, budget, around))
    around.remove(id(value))
    return copy
