"""A refresh's changes file, as a table with a row for each field, and as records to look at."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from mmd.docset import Group, Item, Skeleton
from mmd.docset.files import open_to_read
from mmd.docset.scanning import OnDamage
from mmd.errors import DamagedDocSet, Position
from mmd.exporting.formats import JSON_LINES, format_of
from mmd.exporting.sheets import readable
from mmd.exporting.tables import Table
from mmd.metadata import Values

_TEXT_COLUMNS = ("change", "url", "at", "list", "item", "field")
_NUMBER_TYPES = {frozenset({int}): "Integer", frozenset({float}): "Float"}
_NUMBER_TYPES[frozenset({int, float})] = "Float"


class _Difference(msgspec.Struct):
    old: Any = None
    new: Any = None


class _Change(msgspec.Struct, forbid_unknown_fields=True):
    change: str
    url: str
    at: str
    fields: dict[str, _Difference] = {}
    location: str | None = None
    list: str | None = None
    item: Any = None


_decode = msgspec.json.Decoder(_Change).decode


def are_changes(files: list[Path]) -> bool:
    return bool(files) and all(format_of(path) is JSON_LINES and _is_one(path) for path in files)


def _is_one(path: Path) -> bool:
    """Its first line tells, since a user may rename it."""
    with open_to_read(path) as file:
        line = file.readline()
    with suppress(msgspec.DecodeError, ValueError, RecursionError):
        return _decode(line).change in ("added", "changed", "removed")
    return not line and path.name.endswith("changes.jsonl")


def changes_table(files: list[Path], on_damage: OnDamage) -> Table:
    """`old` and `new` are numbers if all their values are, and else text."""
    differences = (each for change in _read(files, on_damage) for each in change.fields.values())
    kinds = frozenset(
        type(v) for each in differences for v in (each.old, each.new) if v is not None
    )
    number_type = _NUMBER_TYPES.get(kinds)

    def rows() -> Iterator[Values]:
        for change in _read(files, lambda _: None):
            for name, each in (change.fields or {"": _Difference()}).items():
                pair = {"old": each.old, "new": each.new}
                pair = pair if number_type else {key: readable(v) for key, v in pair.items()}
                row = _about(change) | {"field": name} | pair
                yield {key: value for key, value in row.items() if value not in (None, "")}

    items = [Item(name, type="String") for name in _TEXT_COLUMNS]
    old = Item("old", type=number_type or "String")
    return Table.of(Skeleton("changes", Group([*items, old, replace(old, identifier="new")])), rows)


def shown_changes(files: list[Path], on_damage: OnDamage) -> Iterator[Values]:
    """Yield each change as the values of a page, whose description has the differences."""
    for change in _read(files, on_damage):
        about = _about(change)
        subject = f"{about['item']} in {change.list}" if change.list else change.url
        words = {name: _in_words(change, each) for name, each in change.fields.items()}
        if change.change != "changed":
            subject = words.pop("title", "") or words.pop("name", "") or subject
            words.pop("location", None)
        description = " · ".join(f"{name}: {text}" for name, text in words.items())
        url = about.pop("url")
        values = {"title": subject, "location": change.location or url, "description": description}
        changed = [*change.fields] if change.change == "changed" else []
        more = {"refresh": about.pop("at"), **about, "fields": changed}
        yield {key: value for key, value in (values | more).items() if value}


def _in_words(change: _Change, difference: _Difference) -> str:
    old, new = readable(difference.old), readable(difference.new)
    return f"{old or 'none'} → {new or 'none'}" if change.change == "changed" else old or new


def _about(change: _Change) -> Values:
    about = {"change": change.change, "url": change.url, "at": change.at, "list": change.list}
    return about | {"item": readable(change.item)}


def _read(files: list[Path], on_damage: OnDamage) -> Iterator[_Change]:
    for path in files:
        with open_to_read(path) as file:
            for number, line in enumerate(file, 1):
                try:
                    change = _decode(line)
                except (msgspec.DecodeError, ValueError, RecursionError) as error:
                    if line.strip():
                        message = f"the line is not a change: {error}"
                        on_damage(DamagedDocSet(message, Position(str(path), number)))
                else:
                    yield change
