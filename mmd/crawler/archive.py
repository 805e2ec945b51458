"""The file of `--archive`. Like the output, it is cut back to the last commit on resuming."""

import json
import os
from contextlib import closing
from pathlib import Path

from mmd.crawler.options import CrawlOptions
from mmd.crawler.state import State
from mmd.crawler.tasks import Task
from mmd.errors import UsageError
from mmd.files import check_overwrite
from mmd.output.destination import Destination
from mmd.output.recovery import restore
from mmd.output.stream import Offset, Stream
from mmd.request import Request
from mmd.sources.seeds import Seed, StoredAt
from mmd.urls import route_of

_START_AGAIN = "or pass --overwrite to start again"


class Archive:
    """Making one only checks that it may be written, and loses no file. `open` does the rest."""

    def __init__(self, options: CrawlOptions, state: State, protected: list[Path]) -> None:
        self._state = state
        stored = state.get("archive")
        if options.archive is None:
            raise UsageError(
                f"this crawl was begun with --archive {Path(stored['path']).name}, which would "
                f"lack the rest of its pages; give that option again, {_START_AGAIN}"
            )
        self.path = path = Path(options.archive)
        if not path.name.lower().endswith((".warc", ".warc.gz")):
            raise UsageError(f"--archive must name a .warc.gz or .warc file, not {path}")
        # Relative to the crawl's state, so that the two can be moved together.
        self._name = os.path.relpath(path.resolve(), Path(options.output or ".").resolve())
        self._offset = Offset(*stored["mark"]) if stored and stored["mark"][0] else None
        self._stream: Stream | None = None
        self._is_indexed = False
        if state.get("wrappers") and (not stored or stored["path"] != self._name):
            raise UsageError(
                f"this crawl was not begun with --archive {path}, which would lack the pages "
                f"that are done; choose another output, {_START_AGAIN}"
            )
        self._state_dir = Destination(options.output).state_dir if options.output else None
        if stored and self._state_dir:
            restore(path, self._state_dir)
        if self._offset and not path.is_file():
            raise UsageError(
                f"{path} is gone, so the crawl cannot resume; put it back, {_START_AGAIN}"
            )
        is_ours = bool(stored) and stored["path"] == self._name
        check_overwrite(path, protected, overwrite=options.overwrite or is_ours)

    def open(self) -> None:
        if self._offset:
            closed_size = None if self._state.get("running") else self._offset.size
            self._stream = Stream.resume(
                self.path, 0, self._offset, closed_size, state_dir=self._state_dir
            )
        else:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._stream = Stream.create(self.path, b"", self._state_dir)

    def write(self, records: tuple[bytes, ...]) -> None:
        assert self._stream
        # The heading comes late: a file left empty by a killed run needs no --overwrite.
        if not self._stream.records:
            from mmd.sources.warc.writer import Recorder

            compressed = self.path.suffix.lower() == ".gz"
            self._stream.write(Recorder(compressed=compressed).heading(self.path.name))
        for record in records:
            self._stream.write(record)

    def index(self) -> None:
        """Make ready for `locate`."""
        from mmd.sources.warc.index import Index

        self._state.db.execute("CREATE TEMP TABLE archived (key PRIMARY KEY, place)")
        with closing(Index()) as index:
            for seed in index.pages_of(self.path):
                if isinstance(seed, Seed) and seed.stored_at:
                    url, _, marks = seed.url.partition("#")
                    method, digest, *_ = [*marks.split("-"), ""]
                    key = Request(url).fingerprint + f" {method} {digest}" * method.isupper()
                    row = key, json.dumps([url, *seed.stored_at])
                    self._state.db.execute("REPLACE INTO archived VALUES (?, ?)", row)
        self._is_indexed = True

    def locate(self, task: Task, final_url: str | None) -> None:
        """Have the page read from the archive, if it is there. `final_url` is after redirects."""
        request = task.request
        if final_url and Request(final_url).fingerprint != Request(task.url).fingerprint:
            request = request.linking_to(final_url)
        url, route = request.url.partition("#")[0], route_of(request.url)
        key = request._replace(url=url, variant=request.variant + route).fingerprint
        query = "SELECT place FROM archived WHERE key = ?"
        if self._is_indexed and (found := self._state.db.execute(query, (key,)).fetchone()):
            assert task.earlier
            url, *place = json.loads(found[0])
            task.stored_at, task.earlier = StoredAt(*place), task.earlier._replace(is_archived=True)
            if request is not task.request:
                task.first_request, task.redirects = task.request, 1
            task.request = request._replace(url=url + route)

    def commit(self) -> None:
        assert self._stream
        self._state.set("archive", {"path": self._name, "mark": self._stream.commit()})

    def close(self) -> None:
        if self._stream:
            self._stream.close()
