"""How often each wrapper filled each of its fields, counted as in a crawl's summary."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from mmd.crawler.wrapper_stats import counted_fields, filled_in
from mmd.language import Wrapper
from mmd.metadata import RESERVED, Metadata, Values

_UNCOUNTED = (*RESERVED, "location")
_MAX_PATHS = 500  # Of one group. The keys of JSON data may be anything.


def group_of(values: Values, type_name: str) -> str:
    """Records are counted by wrapper, and by type too: the default parser gives many."""
    wrapper = str(values.get("_wrapper", type_name))
    return wrapper if wrapper == type_name else f"{type_name} ({wrapper})"


class Fills:
    def __init__(self, wrappers: Mapping[str, Wrapper]) -> None:
        self._wrappers = wrappers
        self._wrapper_of: dict[str, Wrapper | None] = {}
        # By group and path. "" counts records, and "items." counts the items of that list.
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def note(self, group: str, record: Metadata) -> list[str]:
        """Return the paths that the record fills. Each item of a list must fill a nested one."""
        self._wrapper_of[group] = self._wrappers.get(str(record._values.get("_wrapper")))
        values = {k: v for k, v in record._values.items() if k not in _UNCOUNTED and v != ""}
        counts, totals = {"": 1, **filled_in([values], record._shape)}, self._counts[group]
        totals.update({p: n for p, n in counts.items() if p in totals or len(totals) < _MAX_PATHS})
        return [path for path, count in counts.items() if count == counts.get(_whole(path)) != 0]

    def rates(self) -> list[dict[str, Any]]:
        return [
            {"wrapper": group, "records": counts[""], "fields": [*self._rates(group)]}
            for group, counts in self._counts.items()
        ]

    def _rates(self, group: str) -> Iterator[dict[str, Any]]:
        """The summary's fields, and then any others, such as those that links carried."""
        wrapper, counts = self._wrapper_of[group], self._counts[group]
        declared = counted_fields(wrapper.fields, counts) if wrapper else []
        for path in dict.fromkeys([*declared, *(p for p in counts if p and "." not in p)]):
            if whole := counts[_whole(path)]:
                yield {"path": path, "filled": counts[path], "of": whole}


def _whole(path: str) -> str:
    return path[: path.rfind(".") + 1]
