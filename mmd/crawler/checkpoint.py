"""Keeps the output, the failures file and the database in step.

Files are flushed first, and their lengths go into the same transaction as the pages' statuses and
links. The next run cuts the files back to those lengths, so a record is in them exactly once.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

from mmd.crawler.archive import Archive
from mmd.crawler.options import CrawlOptions
from mmd.crawler.records import RecordIndex
from mmd.crawler.relocation import relocate
from mmd.crawler.state import State
from mmd.crawler.summary import Failure, Summary
from mmd.crawler.tasks import PageResult, Task
from mmd.errors import CrawlStopped
from mmd.exporting.api import Export
from mmd.exporting.writers.json import json_line
from mmd.files import replacing
from mmd.net.cookies import Cookie
from mmd.output.destination import Destination
from mmd.output.kept_wrappers import keep_wrappers
from mmd.output.writer import Output, ResumePoint, open_output
from mmd.repository import Repository

_FAILURES_IN_ORDER = "SELECT line FROM failures ORDER BY page > 0, abs(page)"


class _Changing:
    """Encloses each change to the files or the database, so that half of one is never saved."""

    was_cut_short = False

    def __enter__(self) -> None:
        self.was_cut_short = True

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None:
            self.was_cut_short = False
        elif isinstance(error, OSError | sqlite3.OperationalError):
            raise CrawlStopped(
                f"the crawl had to stop: {error}. Nothing is lost: mend that, and run the same "
                "command to go on."
            ) from error


class Checkpoint:
    def __init__(
        self, options: CrawlOptions, repository: Repository, protected: list[Path], summary: Summary
    ) -> None:
        self._summary = summary
        self._new_failures: list[bytes] = []
        self._links = [options.paginate, "".join(options.follow)]
        self.changing = _Changing()
        self.output: Output | None = None
        self.archive: Archive | None = None
        self.export: Callable[[], Export] | None = None  # In place of the usual one.
        self.state = State(Destination(options.output).state_dir if options.output else None)
        self.records = RecordIndex(self.state)
        try:
            if options.overwrite:
                self.state.clear()
            self.gains_timestamps = options.timestamps and not self.state.get("timestamps")
            self.has_timestamps = options.timestamps or self.state.get("timestamps", False)
            self.state.set("timestamps", self.has_timestamps)
            if options.archive or self.state.get("archive"):
                self.archive = Archive(options, self.state, protected)
            if options.output:
                self._duplicates_path = Destination(options.output).duplicates_path
                relocate(self.state, Path(options.output).resolve().parent)
                self._open_output = partial(
                    open_output,
                    options.output,
                    repository,
                    options.skeleton,
                    protected=protected,
                    timestamps=self.has_timestamps,
                    items=options.items,
                )
                point = self.state.get("checkpoint")
                self.output = self._open_output(checkpoint=point, overwrite=options.overwrite)
                keep_wrappers(repository, self.output.state_dir)
                if point and self.state.was_migrated:
                    from mmd.crawler.migration import adopt_records

                    adopt_records(self.state.db, self.output)
            if self.archive:
                self.archive.open()
        except BaseException:
            self.state.abandon()
            raise
        self.lines_without_page = 0  # Each run finds them anew. Their ids count down from -1.
        summary.resumed = bool(self.state.db.execute("SELECT 1 FROM pages LIMIT 1").fetchone())
        summary.records.update(self.state.get("records", {}))
        self.follows_other_links = self.state.get("wrappers", self._links)[-1] != self._links[-1]
        self.crashed_last_time = bool(self.state.get("running"))

    def begin(self) -> None:
        if self.state.get("wrappers") != self._links:  # A 304 would hide the links now wanted.
            self.state.db.execute("UPDATE records SET etag = NULL, modified = NULL")
        self.state.set("wrappers", self._links)
        self.state.set("running", True)

    def relist(self, duplicates: Iterator[dict[str, str]] | None = None) -> None:
        """Write the failures file afresh: without a torn end, or the pages to be tried again."""
        db, self._new_failures = self.state.db, []
        query = "SELECT cause, count(*) FROM failures GROUP BY cause"
        self._summary.failures = Counter(dict(db.execute(query)))
        if not self.output:
            return
        with self.output.failures_path.open("wb") as file:
            file.writelines(line for (line,) in db.execute(_FAILURES_IN_ORDER))
        if duplicates and (first := next(duplicates, None)):
            with replacing(self._duplicates_path) as draft, draft.open("wb") as file:
                file.writelines(map(json_line, chain([first], duplicates)))
            self._summary.duplicates_path = self._duplicates_path
        elif duplicates:
            self._duplicates_path.unlink(missing_ok=True)

    def cookies(self) -> list[Cookie]:
        """Return those that servers set in earlier runs: a resumed crawl sees the same site."""
        stored = self.state.db.execute("SELECT cookies FROM cookies")
        return [Cookie(*cookie) for (text,) in stored for cookie in json.loads(text)]

    def save_cookies(self, by_site: dict[str, list[Cookie]]) -> None:
        rows = ((site, json.dumps(cookies)) for site, cookies in by_site.items())
        self.state.db.executemany("REPLACE INTO cookies VALUES (?, ?)", rows)

    def write(self, task: Task, result: PageResult) -> None:
        assert self.output and result.encoded
        self.records.add(task, result, self.output.write(*result.encoded))

    def swap_in(self, drafts: ResumePoint | None, has_changes: bool) -> None:
        """Commit to the output's drafts, and then put them in its place, as a resume would."""
        assert self.output
        current = self.output.commit()  # Raises if another program has changed the files.
        point = (drafts or current) | {"has_changes": has_changes}
        self.output.close()
        self.state.set("checkpoint", point)
        self.state.set("records", self._summary.records)
        self.state.commit()
        self.output = self._open_output(checkpoint=point)
        self._summary.changes_path = self.output.changes_path if has_changes else None

    def fail(self, page: int | None, failure: Failure) -> None:
        line = json_line(failure.to_dict())
        self.lines_without_page += not page
        row = page or -self.lines_without_page, failure.cause, line
        self.state.db.execute("REPLACE INTO failures VALUES (?, ?, ?)", row)
        self._new_failures.append(line)
        self._summary.failures[failure.cause] += 1

    def forget_failure(self, page: int, cause: str) -> None:
        if self.state.db.execute("DELETE FROM failures WHERE page = ?", (page,)).rowcount:
            self._summary.failures[cause] -= 1

    def commit(self) -> None:
        self.records.flush()
        if self.output:
            self.state.set("checkpoint", self.output.commit())
        if self.archive:
            self.archive.commit()
        self.state.set("records", self._summary.records)
        self.state.commit()
        lines, self._new_failures = self._new_failures, []
        if self.output and lines:
            with self.output.failures_path.open("ab") as file:
                file.writelines(lines)

    def finish(self, *, complete: bool) -> None:
        self.state.set("running", False)
        if complete:
            self.state.set("was_whole", True)
        if complete and not (self._summary.pending or self._summary.deferred):
            self.state.db.execute("DELETE FROM cookies")
        self.commit()
        if self.output:
            if complete:
                self.output.finish(self.export() if self.export else None)
            self._summary.paths = list(self.output.paths)
            self._summary.failures_path = self.output.failures_path
        if self.archive:
            self._summary.paths.append(self.archive.path)

    def close(self) -> None:
        try:
            if self.archive:
                with suppress(OSError):
                    self.archive.close()
            if self.output:
                with suppress(OSError):  # What is not committed is dropped anyway.
                    self.output.close()
        finally:
            self.state.close()
