"""JSON Lines as a source. Such a file has no skeleton, so one is found by reading all of it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from mmd.docset import Group, Item, Skeleton, shape_of
from mmd.docset.files import open_to_read
from mmd.docset.reader import Damage, OnDamage
from mmd.docset.shapes import reserved_items
from mmd.docset.skeleton import MAX_DEPTH
from mmd.errors import DamagedDocSet, Position, UsageError
from mmd.metadata import Metadata, Shape, Values, from_iso
from mmd.output.tables import Table

if TYPE_CHECKING:
    from mmd.repository import Repository

_TYPES = {str: "String", int: "Integer", float: "Float", bool: "Boolean"}
_MAX_KEYS = 1000  # An object with more is data rather than a record.


class JsonLines:
    def __init__(self, paths: list[Path], on_damage: OnDamage | None) -> None:
        self._paths = paths
        self._on_damage = on_damage

    def tables(self) -> list[Table]:
        return [Table.of(each, partial(self._rows, each.name)) for each in self._skeletons()]

    def records(self, repository: Repository | None) -> Iterator[Metadata]:
        shapes = {skeleton.name: shape_of(skeleton) for skeleton in self._skeletons()}
        for values in self._lines(self._on_damage):
            typed = _typed(values, repository) if repository else None
            yield shapes[_type_name(values)].record(values) if typed is None else typed

    def _skeletons(self) -> list[Skeleton]:
        found: dict[str, _Seen] = {}
        for values in self._lines(lambda _: None):
            name = _type_name(values)
            (found.get(name) or found.setdefault(name, _Seen())).add(values, 0)
        skeletons = []
        for name, seen in found.items():
            root = seen.group()
            if root is None:
                raise UsageError(
                    f"the keys of the '{name}' records cannot be fields: they must be at most "
                    f"{_MAX_KEYS}, differ in more than letter case, and hold no '.', '[' or ']'"
                )
            for item in reserved_items():
                if item.identifier == "_input" and root.find("_input"):
                    root.add(item)
            skeletons.append(Skeleton(name, root))
        return skeletons

    def _rows(self, name: str) -> Iterator[Values]:
        return (values for values in self._lines(self._on_damage) if _type_name(values) == name)

    def _lines(self, on_damage: OnDamage | None) -> Iterator[Values]:
        damage = Damage()
        decode = msgspec.json.Decoder(dict[str, Any]).decode
        for path in self._paths:
            with open_to_read(path) as file:
                for number, line in enumerate(file, 1):
                    try:
                        values = decode(line.removeprefix(b"\xef\xbb\xbf"))
                    except (msgspec.DecodeError, ValueError, RecursionError) as error:
                        if line.strip():
                            message = f"the line is not a JSON record: {error}"
                            position = Position(str(path), number)
                            (on_damage or damage)(DamagedDocSet(message, position))
                    else:
                        yield _without_empty(values) if b"null" in line or b"[]" in line else values
        damage.raise_if_any()


def _without_empty(values: Values) -> Values:
    return {name: value for name, value in values.items() if value is not None and value != []}


def _type_name(values: Values) -> str:
    name = values.get("_type")
    return name if isinstance(name, str) and name else "records"


class _Seen:
    """The kinds of value met at one path. Where they differ, the item holds JSON."""

    __slots__ = ("children", "kinds", "listed")

    def __init__(self) -> None:
        self.kinds: set[type] = set()
        self.listed: set[bool] = set()
        self.children: dict[str, _Seen] = {}

    def add(self, values: Values, depth: int) -> None:
        for name, value in values.items():
            seen = self.children.get(name)
            if seen is None:
                if len(self.children) > _MAX_KEYS:
                    continue
                seen = self.children[name] = _Seen()
            is_list = type(value) is list
            seen.listed.add(is_list)
            for each in value if is_list else (value,):
                seen.kinds.add(type(each))
                if type(each) is dict and depth < MAX_DEPTH - 1:
                    seen.add(each, depth + 1)

    def group(self) -> Group | None:
        """Return None if these keys cannot be the identifiers of items."""
        names = {name.casefold() for name in self.children if name and not set(name) & set(".[]")}
        if not len(self.children) == len(names) <= _MAX_KEYS:
            return None
        return Group(seen.item(name) for name, seen in self.children.items())

    def item(self, name: str) -> Item:
        kinds = {float} if self.kinds == {int, float} else self.kinds
        most = None if self.listed == {True} else 1
        if len(kinds) == 1 and len(self.listed) == 1:
            (kind,) = kinds
            if kind in _TYPES:
                return Item(name, type=_TYPES[kind], max=most)
            if kind is dict and (children := self.group()):
                return Item(name, children, max=most)
        return Item(name, type="JSON", max=most)


def _typed(values: Values, repository: Repository) -> Metadata | None:
    """Return the record in its wrapper's own shape, or None if it no longer fits that."""
    try:
        shape = repository.shape(values)
        return shape.record(_with_dates(values, shape))
    except (UsageError, KeyError, TypeError, ValueError, AttributeError):
        return None


def _with_dates(values: Values, shape: Shape) -> Values:
    typed = dict(values)
    for name, value in values.items():
        if name.startswith("_"):
            continue
        field = shape.fields[name]
        if field.shape or field.scalar_type == "Date":
            convert = partial(_with_dates, shape=field.shape) if field.shape else from_iso
            typed[name] = list(map(convert, value)) if field.many else convert(value)
    return typed
