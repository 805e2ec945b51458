"""How often each wrapper filled each of its fields."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from mmd.language import Field, Wrapper
from mmd.metadata import RESERVED, Values

_Ruled = dict[str, list[str]]  # The fields that have rules, each with such fields inside it.

_UNCOUNTED = (*RESERVED, "location")
_MAX_PATHS = 500  # Of one group. The keys of JSON data may be anything.


def group_of(values: Values, type_name: str) -> str:
    """Records are counted by wrapper, and by type too: the default parser gives many."""
    wrapper = str(values.get("_wrapper", type_name))
    return wrapper if wrapper == type_name else f"{type_name} ({wrapper})"


class Fills:
    def __init__(self, wrappers: Mapping[str, Wrapper]) -> None:
        self._wrappers = wrappers
        self._ruled: dict[str, _Ruled] = {}
        # By group and path. "" counts records, and "items." counts the items of that list.
        self._counts: dict[str, Counter[str]] = {}

    def note(self, group: str, values: Values) -> list[str]:
        """Return the paths that the record fills. Each item of a list must fill a nested one."""
        if group not in self._counts:
            self._begin(group, self._wrappers.get(str(values.get("_wrapper"))))
        counts, totals = Counter(_paths(values, self._ruled[group])), self._counts[group]
        totals.update({p: n for p, n in counts.items() if p in totals or len(totals) < _MAX_PATHS})
        return [path for path, count in counts.items() if count == counts[_whole(path)]]

    def rates(self) -> list[dict[str, Any]]:
        return [
            {"wrapper": wrapper, "records": counts[""], "fields": [*_rates(counts)]}
            for wrapper, counts in self._counts.items()
        ]

    def _begin(self, name: str, wrapper: Wrapper | None) -> None:
        """A field that has a rule is listed even if no record has it."""
        fields = wrapper.fields if wrapper else {}
        ruled = self._ruled[name] = {}
        counts = self._counts[name] = Counter()
        for key in _with_rules(fields):
            ruled[key] = _with_rules(fields[key].fields)
            counts.update(dict.fromkeys([key, *(f"{key}.{each}" for each in ruled[key])], 0))


def _paths(values: Values, ruled: _Ruled) -> Iterator[str]:
    yield ""
    for name, value in values.items():
        if name in _UNCOUNTED or _is_empty(value):
            continue
        yield name
        nested = ruled.get(name, [])
        for item in (value if isinstance(value, list) else [value]) if nested else ():
            if isinstance(item, dict):
                yield f"{name}."
                yield from (f"{name}.{key}" for key in nested if not _is_empty(item.get(key)))


def _with_rules(fields: Mapping[str, Field]) -> list[str]:
    return [name for name, field in fields.items() if field.has_rules]


def _rates(counts: Counter[str]) -> Iterator[dict[str, Any]]:
    for path, filled in counts.items():
        if path not in (_whole(path), *_UNCOUNTED) and counts[_whole(path)]:
            yield {"path": path, "filled": filled, "of": counts[_whole(path)]}


def _whole(path: str) -> str:
    return path[: path.rfind(".") + 1]


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str | list | dict) and not value)
