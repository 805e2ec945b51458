"""What a crawl came to: its counts, its failures and its exit status."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from mmd.crawler.wrapper_stats import WrapperStats
from mmd.errors import Cause


class Failure(NamedTuple):
    """A page that gave no record, or a line of a list that was no URL."""

    url: str
    cause: str  # A short name, which failures are counted by.
    message: str
    record: dict[str, Any] | None = None  # What was extracted before it failed.
    redirected_to: str | None = None
    linked_from: str | None = None
    input: dict[str, str] | None = None
    earlier_location: str | None = None  # Where it led when it last gave a record, if elsewhere.

    def to_dict(self) -> dict[str, Any]:
        names = {"linked_from": "_from", "input": "_input"}
        return {names.get(k, k): value for k, value in self._asdict().items() if value is not None}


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
    blank_urls: int = 0  # Failures of rows whose URL cell is empty.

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
        harmless = self.failures[Cause.REPEATED_URL] + self.disallowed_links + self.blank_urls
        failed = self.failures.total() - harmless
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
