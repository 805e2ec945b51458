"""One document, read and filled by path."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from mmd.docset.rules import accept, conform
from mmd.docset.skeleton import Group, Item, Skeleton, Steps
from mmd.errors import Violation
from mmd.metadata import Values

_PLAIN = frozenset([str, int, float, bool])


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
        steps = self.skeleton.resolve(path)
        item, index = steps[-1]
        if index is not None:
            self._put(path, steps, value, index)
            return
        accepted = _accepted(item, value, path)
        parent = self._values if len(steps) == 1 else self._parent(path, steps, accepted != [])
        if accepted:
            parent[item.identifier] = accepted if item.many else accepted[0]
        else:
            parent.pop(item.identifier, None)

    def add(self, path: str, value: Any) -> None:
        """Give an item one more value."""
        steps = self.skeleton.resolve(path)
        self._put(path, steps, value, steps[-1][1])

    def _put(self, path: str, steps: Steps, value: Any, index: int | None) -> None:
        item = steps[-1][0]
        if accepted := _accepted(item, [value] if item.many else value, path):
            present = _listed(item, self._parent(path, steps, attach=False))
            index = index or len(present) + 1
            _check_index(item, present, index, path)
            _store(item, self._parent(path, steps, attach=True), accepted[0], index)

    def _parent(self, path: str, steps: Steps, attach: bool) -> Values:
        """Return the values that hold the last step. Missing ones join the document if `attach`."""
        parent = self._values
        # Attached last, so that a refused write changes nothing.
        missing: list[tuple[Item, Values, Values, int]] = []
        for item, index in steps[:-1]:
            siblings = _listed(item, parent)
            if index is None and len(siblings) > 1:
                raise Violation(path, "name", f"say which one, as in {item.identifier}[2]")
            index = index or 1
            if index <= len(siblings):
                parent = siblings[index - 1]
            else:
                _check_index(item, siblings, index, path)
                child: Values = {}
                missing.append((item, parent, child, index))
                parent = child
        for place in missing if attach else ():
            _store(*place)
        return parent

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


def value_at(values: Values, steps: Steps) -> Any:
    """Return what `Skeleton.resolve`'s steps lead to."""
    if len(steps) == 1 and steps[0][1] is None:
        return values.get(steps[0][0].identifier, [] if steps[0][0].many else None)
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


def _store(item: Item, parent: Values, value: Any, index: int) -> None:
    if item.many:
        parent.setdefault(item.identifier, [])[index - 1 : index] = [value]
    else:
        parent[item.identifier] = value


def _check_index(item: Item, present: list[Any], index: int, path: str) -> None:
    if item.max is not None and index > item.max:
        raise Violation(path, "max", f"{item.identifier} takes at most {item.max}")
    if index > len(present) + 1:
        raise Violation(path, "name", f"write {item.identifier}[{len(present) + 1}] first")


def _accepted(item: Item, value: Any, path: str) -> list[Any]:
    if item.children is None:
        if type(value) in _PLAIN:
            return [accept(item, value, path)]
        is_list = item.many and type(value) is list and len(value) <= (item.max or len(value))
        if is_list and _PLAIN.issuperset(map(type, value)):
            return [accept(item, each, path) for each in value]

    def report(violation: Violation) -> None:
        if violation.rule != "min":  # What is missing may yet be written.
            parent = path.rpartition(".")[0]
            where = f"{parent}.{violation.path}" if parent else violation.path
            raise type(violation)(where, violation.rule, violation.reason)

    return _listed(item, conform(Group([item]), {item.identifier: value}, report))
