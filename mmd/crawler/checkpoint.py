"""Keeps the output, the failures file and the database in step.

Files are flushed first, and their lengths go into the same transaction as the pages' statuses and
links. The next run cuts the files back to those lengths, so a record is in them exactly once.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from mmd.crawler.archive import Archive
from mmd.crawler.frontier import relocate
from mmd.crawler.options import CrawlOptions
from mmd.crawler.records import RecordIndex
from mmd.crawler.state import State
from mmd.crawler.summary import Failure, Summary
from mmd.crawler.tasks import Task
from mmd.errors import CrawlStopped
from mmd.exporting.api import Export
from mmd.exporting.writers.json import json_line
from mmd.files import replacing
from mmd.net.cookies import Cookie
from mmd.output.destination import Destination
from mmd.output.writer import Output, open_output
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
        self._fingerprint = [repository.fingerprint, options.wrapper, "".join(options.follow)]
        self.changing = _Changing()
        self.output: Output | None = None
        self.archive: Archive | None = None
        self.export: Callable[[], Export] | None = None  # In place of the usual one.
        self.state = State(Destination(options.output).state_dir if options.output else None)
        self.records = RecordIndex(self.state)
        try:
            if options.overwrite:
                self.state.clear()
            if options.archive or self.state.get("archive"):
                self.archive = Archive(options, self.state, protected)
            if options.output:
                self._duplicates_path = Destination(options.output).duplicates_path
                relocate(self.state, Path(options.output).resolve().parent)
                self.output = open_output(
                    options.output,
                    repository,
                    skeleton=options.skeleton,
                    checkpoint=self.state.get("checkpoint"),
                    overwrite=options.overwrite,
                    protected=protected,
                )
            if self.archive:
                self.archive.open()
        except BaseException:
            self.state.abandon()
            raise
        self._lines_without_page = count(-1, -1)
        summary.resumed = bool(self.state.db.execute("SELECT 1 FROM pages LIMIT 1").fetchone())
        summary.records.update(self.state.get("records", {}))
        self.wrappers_changed = self.state.get("wrappers") not in (None, self._fingerprint)
        self.crashed_last_time = bool(self.state.get("running"))

    def begin(self) -> None:
        self.state.set("wrappers", self._fingerprint)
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

    def lines_without_page(self) -> int:
        return int(
            self.state.db.execute("SELECT count(*) FROM failures WHERE page < 0").fetchone()[0]
        )

    def cookies(self) -> list[Cookie]:
        """Return those that servers set in earlier runs: a resumed crawl sees the same site."""
        stored = self.state.db.execute("SELECT cookies FROM cookies")
        return [Cookie(*cookie) for (text,) in stored for cookie in json.loads(text)]

    def save_cookies(self, by_site: dict[str, list[Cookie]]) -> None:
        rows = ((site, json.dumps(cookies)) for site, cookies in by_site.items())
        self.state.db.executemany("REPLACE INTO cookies VALUES (?, ?)", rows)

    def write(self, task: Task, encoded: tuple[str, bytes]) -> None:
        assert self.output
        self.output.write(*encoded)
        self.records.add(task, encoded[0])

    def fail(self, page: int | None, failure: Failure) -> None:
        line = json_line(failure.to_dict())
        number = page or next(self._lines_without_page)
        self.state.db.execute(
            "REPLACE INTO failures VALUES (?, ?, ?)", (number, failure.cause, line)
        )
        self._new_failures.append(line)
        self._summary.failures[failure.cause] += 1

    def commit(self) -> None:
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
