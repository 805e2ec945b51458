"""One document, read and filled by path."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from mmd.docset.rules import conform
from mmd.docset.skeleton import Group, Item, Skeleton
from mmd.errors import Violation
from mmd.metadata import Values


class Document(Mapping[str, Any]):
    """A mapping whose keys may be paths: `document["BRIDE.PARENT[2]"]`.

    An item with no value is None, or `[]` if it may repeat. A path that passes through a repeating
    item without an index gives a list. A path that the skeleton lacks raises `UnknownItem`.
    """

    __slots__ = ("_values", "sequence", "skeleton")

    def __init__(self, skeleton: Skeleton, values: Values, sequence: int | None = None) -> None:
        self.skeleton = skeleton
        self.sequence = sequence
        self._values = values

    def __getitem__(self, path: str) -> Any:
        if path in self._values:
            return self._values[path]
        return value_at(self._values, self.skeleton.resolve(path))

    def __setitem__(self, path: str, value: Any) -> None:
        """Set an item, or one value of it. Raises `Violation` at once if the value is unfit."""
        self._put(path, value, add=False)

    def add(self, path: str, value: Any) -> None:
        """Give an item one more value."""
        self._put(path, value, add=True)

    def _put(self, path: str, value: Any, add: bool) -> None:
        *above, (item, index) = self.skeleton.resolve(path)
        if index is None and not add:
            values = _accepted(item, value, path)
        else:
            values = _accepted(item, [value] if item.many else value, path)
        parent = self._values
        new_parents = []  # Attached last, so that a refused write changes nothing.
        for step, position in above:
            siblings = _listed(step, parent)
            if position is None and len(siblings) > 1:
                raise Violation(path, "name", f"say which one, as in {step.identifier}[2]")
            position = position or 1
            _check_index(step, siblings, position, path)
            child = siblings[position - 1] if position <= len(siblings) else {}
            if position > len(siblings):
                new_parents.append((step, parent, [child], position))
            parent = child
        if index is None and not add:
            parent.pop(item.identifier, None)
            index = 1
        elif values:
            index = index or len(_listed(item, parent)) + 1
            _check_index(item, _listed(item, parent), index, path)
        if values and index:
            for place in (*new_parents, (item, parent, values, index)):
                _store(*place)

    def find(self, semantic: str) -> dict[str, Any]:
        """Return the values of the items that carry a semantic label, by path."""
        return {path: self[path] for path in self.skeleton.find(semantic) if path in self}

    def get(self, path: str, default: Any = None) -> Any:
        """Return the value at `path`, or `default` if it has none or the skeleton lacks it."""
        return self[path] if path in self else default  # noqa: SIM401

    def to_dict(self) -> Values:
        """Return the values as nested dicts and lists, with their types. This is not a copy."""
        return self._values

    def __contains__(self, path: object) -> bool:
        try:
            return self[str(path)] not in (None, [])
        except KeyError:
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Document({self._values!r})"


def value_at(values: Values, steps: list[tuple[Item, int | None]]) -> Any:
    """Return what `Skeleton.resolve`'s steps lead to."""
    found: list[Any] = [values]
    for item, index in steps:
        lists = [_listed(item, parent) for parent in found]
        found = [v for each in lists for v in (each[index - 1 : index] if index else each)]
    if any(item.many and index is None for item, index in steps):
        return found
    return found[0] if found else None


def _listed(item: Item, parent: Values) -> list[Any]:
    value = parent.get(item.identifier)
    return [] if value is None else value if item.many else [value]


def _store(item: Item, parent: Values, values: list[Any], index: int) -> None:
    if item.many:
        parent.setdefault(item.identifier, [])[index - 1 : index] = values
    else:
        parent[item.identifier] = values[0]


def _check_index(item: Item, present: list[Any], index: int, path: str) -> None:
    if item.max is not None and index > item.max:
        raise Violation(path, "max", f"{item.identifier} takes at most {item.max}")
    if index > len(present) + 1:
        raise Violation(path, "name", f"write {item.identifier}[{len(present) + 1}] first")


def _accepted(item: Item, value: Any, path: str) -> list[Any]:
    def report(violation: Violation) -> None:
        if violation.rule != "min":  # What is missing may yet be written.
            parent = path.rpartition(".")[0]
            where = f"{parent}.{violation.path}" if parent else violation.path
            raise type(violation)(where, violation.rule, violation.reason)

    return _listed(item, conform(Group([item]), {item.identifier: value}, report))
