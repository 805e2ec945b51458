"""What a crawl came to: its failures, how well each wrapper did, and the verdict."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from mmd.errors import Cause
from mmd.language import Wrapper
from mmd.language.fields import Field
from mmd.metadata import Shape, Values

_FEW = 3  # Pages that a wrapper may fail on from the start before it counts as broken.
_MANY = 10
_LEVELS = 3  # Of nested fields whose filling is counted.


class Failure(NamedTuple):
    """A page that gave no record, or a line of a list that was no URL."""

    url: str
    cause: str  # A short name, which failures are counted by.
    message: str
    record: dict[str, Any] | None = None  # What was extracted before it failed.
    redirected_to: str | None = None
    linked_from: str | None = None
    input: dict[str, str] | None = None

    def to_dict(self) -> dict[str, Any]:
        names = [*self._fields[:-2], "_from", "_input"]
        return {name: value for name, value in zip(names, self, strict=True) if value is not None}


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


@dataclass
class Summary:
    """Each of the `total` inputs and links is a record, a duplicate, a failure or left out."""

    total: int = 0
    records: Counter[str] = field(default_factory=Counter)  # By type.
    duplicates: int = 0
    failures: Counter[str] = field(default_factory=Counter)  # By cause.
    pending: int = 0
    too_deep: int = 0
    excluded: int = 0
    withdrawn: int = 0
    past_limit: int = 0
    past_last_page: int = 0
    sitemaps: int = 0
    repeats: int = 0  # Duplicates that are an earlier input again.
    kept: int = 0  # Records from before a refresh, whose pages it could not read.
    deferred: int = 0  # Failures that the next run tries again.
    disallowed_links: int = 0  # Failures by robots.txt of links, as opposed to inputs.

    # These are of this run alone.
    wrappers: dict[str, WrapperStats] = field(default_factory=dict)
    changes: Counter[str] = field(default_factory=Counter)  # added, changed and removed
    inputs: int = 0
    pages: int = 0
    seconds: float = 0.0
    bridge_errors: int = 0
    mostly_kept: bool = False  # A refresh could not renew most of the records that it was to.
    unread_input: bool = False  # `max_pages` was reached first.
    resumed: bool = False
    interrupted: bool = False
    paths: list[Path] = field(default_factory=list)
    failures_path: Path | None = None
    duplicates_path: Path | None = None
    changes_path: Path | None = None

    @property
    def left_out(self) -> int:
        held = self.pending + self.too_deep + self.excluded + self.withdrawn + self.past_limit
        return held + self.past_last_page + self.sitemaps

    @property
    def mostly_failed(self) -> bool:
        failed = self.failures.total() - self.failures[Cause.REPEATED_URL] - self.disallowed_links
        if failed and self.mostly_kept and not self.pending:
            return True
        return failed > self.records.total() - self.kept + self.duplicates - self.repeats

    @property
    def broken(self) -> dict[str, str]:
        """The wrappers that have stopped yielding, each with the evidence."""
        return {
            name: f"wrapper '{name}' looks broken: it found nothing, or missed a required field, "
            + stats.problem
            for name, stats in self.wrappers.items()
            if stats.problem
        }

    @property
    def exit_status(self) -> int:
        if self.interrupted:
            return 130
        if not self.inputs and not self.resumed:
            return 2
        nothing_succeeded = not self.records and (self.pages or not self.resumed)
        return int(
            bool(nothing_succeeded or self.mostly_failed or self.bridge_errors or self.broken)
        )


class Listener:
    """Hears how a crawl goes. `pending` counts the pages still to do, which takes a while."""

    def notice(self, message: str) -> None: ...
    def failure(self, failure: Failure) -> None: ...
    def change(self, change: dict[str, Any]) -> None: ...
    def progress(self, summary: Summary, pending: Callable[[], int]) -> None: ...
    def finished(self, summary: Summary) -> None: ...
