"""How often each wrapper filled its fields, and whether it looks broken."""

from collections import Counter
from collections.abc import Iterator, Mapping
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


def counted_fields(
    fields: Mapping[str, Field], filled: Counter[str], above: str = ""
) -> Iterator[str]:
    """Yield the paths of the fields that have rules, and of any others that the parser filled."""
    for name, field in fields.items():
        path = above + name
        if path != "location" and (field.has_rules or (filled[path] and not above)):
            yield path
            if filled[path] and path.count(".") + 1 < _LEVELS:
                yield from counted_fields(field.fields, filled, f"{path}.")


class WrapperStats:
    """How often one wrapper filled each of its fields in this run."""

    def __init__(self, wrapper: Wrapper) -> None:
        self.pages = 0
        self._fields = wrapper.fields
        self.filled: Counter[str] = Counter()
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
        return [*counted_fields(self._fields, self.filled)]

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
