"""How often each wrapper filled its fields, and whether it looks broken."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from mmd.language import Wrapper
from mmd.language.fields import Field
from mmd.metadata import Shape, Values

_FEW = 3  # Pages that a wrapper may fail on from the start before it counts as broken.
_MANY = 10
_LEVELS = 3  # Of nested fields whose filling is counted.


def filled_in(records: list[Values], shape: Shape, levels: int = _LEVELS) -> dict[str, int]:
    """Count the records that have each field. `items.` counts items, and `items.price` prices."""
    counts = dict.fromkeys(records[0], 1) if len(records) == 1 else Counter(chain(*records))
    for name in list(counts) if levels > 1 else ():
        if (declared := shape.fields.get(name)) and declared.shape:
            found = [record[name] for record in records if name in record]
            items = [i for value in found for i in (value if type(value) is list else [value])]
            items = [item for item in items if type(item) is dict]
            counts[f"{name}."] = len(items)
            for path, count in filled_in(items, declared.shape, levels - 1).items():
                counts[f"{name}.{path}"] = count
    return counts


class WrapperStats:
    """How often one wrapper filled each of its fields in this run."""

    def __init__(self, wrapper: Wrapper) -> None:
        self.pages = 0
        self._fields = wrapper.fields
        self.filled: Counter[str] = Counter()
        self._declared = [name for name in wrapper.fields if name != "location"]
        self._ruled = {name for name in self._declared if wrapper.fields[name].has_rules}
        self.unread: dict[str, tuple[int, str]] = {}  # By field: a count, and a sample.
        self._failed = self._failed_in_a_row = 0

    def count(
        self, filled: dict[str, int], unread: dict[str, tuple[int, str]], *, failed: bool = False
    ) -> None:
        self.pages += 1
        self.filled.update(filled)
        for name, (count, sample) in unread.items():
            earlier, sample = self.unread.get(name, (0, sample))
            self.unread[name] = earlier + count, sample
        self._failed += failed
        self._failed_in_a_row = self._failed_in_a_row + 1 if failed else 0

    def out_of(self, path: str) -> int:
        """Return how many records could have had the field: pages, or the items of a list."""
        parent, dot, _ = path.rpartition(".")
        return self.filled[parent + dot] if dot else self.pages

    @property
    def fields(self) -> list[str]:
        """The fields that have rules, and any others that the parser filled."""
        names = [name for name in self._declared if name in self._ruled or self.filled[name]]
        return [path for name in names for path in self._with_nested(name, self._fields[name])]

    def _with_nested(self, path: str, declared: Field) -> Iterator[str]:
        yield path
        if self.filled[path] and path.count(".") + 1 < _LEVELS:
            for name, nested in declared.fields.items():
                if nested.has_rules:
                    yield from self._with_nested(f"{path}.{name}", nested)

    @property
    def problem(self) -> str | None:
        """Why the wrapper looks broken, if it does."""
        if self._failed == self.pages >= _FEW:
            return f"on all {self.pages:,} of its pages"
        if self._failed_in_a_row >= _MANY:
            return f"on its last {self._failed_in_a_row:,} pages"
        if self._failed >= max(_MANY, self.pages / 2):
            return f"on {self._failed:,} of its {self.pages:,} pages"
        return None
