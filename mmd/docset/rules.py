"""The skeleton's rules, checked one value at a time so that each violation has its path."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Mapping
from typing import Any

from mmd.docset.scalars import SURROGATE
from mmd.docset.skeleton import MAX_DEPTH, Group, Item
from mmd.errors import Violation
from mmd.metadata import Metadata, Values

Report = Callable[[Violation], None]


def refuse(violation: Violation) -> None:
    raise violation from None


def conform(
    group: Group, values: Any, report: Report = refuse, path: str = "", depth: int = 0
) -> Values:
    """Return `values` with the skeleton's own spelling, types and lists, and nothing empty."""
    if isinstance(values, Metadata):
        values = values._values
    if not isinstance(values, Mapping):
        report(Violation(path, "type", f"expected a mapping of items, found {_show(values)}"))
        return {}
    if depth > MAX_DEPTH:
        report(Violation(path, "depth", f"items nest more than {MAX_DEPTH} deep"))
        return {}
    prefix = f"{path}." if path else ""
    found: dict[Item, list[Any]] = {}
    for name, value in values.items():
        if item := group.find(str(name)):
            found.setdefault(item, []).extend(_occurrences(item, value))
        else:
            report(group.unknown(str(name), f"{prefix}{name}"))

    conformed = {}
    for item in group:
        occurrences = found.get(item, [])
        if not occurrences and not item.required:
            continue
        item_path = prefix + item.identifier
        _check_count(item, len(occurrences), item_path, report)
        accepted = []
        for index, value in enumerate(occurrences, 1):
            where = f"{item_path}[{index}]" if item.many else item_path
            if item.children is None:
                accepted.append(accept(item, value, where, report))
            else:
                accepted.append(conform(item.children, value, report, where, depth + 1))
        if accepted:
            conformed[item.identifier] = accepted if item.many else accepted[0]
    return conformed


class Occurrences(list[Any]):
    """The values of one item, as opposed to one JSON value that is a list."""


def _occurrences(item: Item, value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        if not item.holds_json:
            return [each for each in value if each is not None]
        if item.many or isinstance(value, Occurrences):
            return list(value)
    return [] if value is None else [value]


def _check_count(item: Item, count: int, path: str, report: Report) -> None:
    if count < item.min:
        needed = "it is required" if item.min == 1 else f"it needs at least {item.min} values"
        report(Violation(path, "min", f"{needed}, and has {count or 'no value'}"))
    elif item.max is not None and count > item.max:
        report(Violation(path, "max", f"it has {count} values, and takes at most {item.max}"))


def accept(item: Item, value: Any, path: str, report: Report = refuse) -> Any:
    """Return one value of a simple item, in the item's type."""
    scalar = item.scalar
    if isinstance(value, str) and not value.isascii() and (match := SURROGATE.search(value)):
        report(Violation(path, "characters", f"U+{ord(match[0]):X} is a lone surrogate"))
        return None
    try:
        return scalar.accept(value)
    except ValueError:
        report(Violation(path, scalar.rule, f"expected {scalar.expected}, found {_show(value)}"))
        return None


def _show(value: Any) -> str:
    try:
        return reprlib.repr(value)
    except ValueError:
        return "a number of thousands of digits"
