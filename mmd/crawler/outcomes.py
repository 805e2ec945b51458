"""Looks up what became of an input's request: its record, or why it has none."""

import sqlite3
from typing import Any, NamedTuple

from mmd.crawler.checkpoint import Checkpoint
from mmd.crawler.frontier import Status
from mmd.metadata import to_json

OK, NOT_CRAWLED = "ok", "not crawled"
_LEFT_OUT: dict[int | None, str] = {Status.EXCLUDED: "excluded", Status.SITEMAP: "not one page"}
_PAGE = "SELECT id, status, same_as, cause FROM pages LEFT JOIN failures ON page = id"
_FORM_RESULTS = f"""
SELECT root, min(id) FROM pages
WHERE root > 0 AND status != {Status.SITEMAP} AND json_extract(context, '$.forms') IS NOT NULL
GROUP BY root HAVING count(*) = 1
"""


class Outcome(NamedTuple):
    status: str
    record: tuple[str, dict[str, Any]] | None = None  # Its stream, and its values in JSON form.


class Outcomes:
    """The output can only be read in order, so its records are copied to a temporary database."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        assert checkpoint.output
        self._state, self._db = checkpoint.state.db, sqlite3.connect("")
        self._db.executescript(
            "CREATE TABLE records (page INTEGER PRIMARY KEY, stream, line);"
            "CREATE TABLE urls (url TEXT PRIMARY KEY, page) WITHOUT ROWID;"
            "CREATE TABLE forms (page INTEGER PRIMARY KEY, result);"
        )
        self._codec, rows = checkpoint.output.codec, checkpoint.records.lines(checkpoint.output)
        self._db.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)
        urls = self._state.execute("SELECT url, page FROM records")
        self._db.executemany("INSERT OR IGNORE INTO urls VALUES (?, ?)", urls)
        self._db.executemany("INSERT INTO forms VALUES (?, ?)", self._state.execute(_FORM_RESULTS))

    def of(self, fingerprint: str) -> Outcome:
        return self._where("key", fingerprint)

    def close(self) -> None:
        self._db.close()

    def _where(self, column: str, value: object) -> Outcome:
        found = self._state.execute(f"{_PAGE} WHERE {column} = ?", (value,)).fetchone()
        page, status, same_as, cause = found or (None,) * 4
        if form := self._db.execute("SELECT result FROM forms WHERE page = ?", (page,)).fetchone():
            return self._where("id", form[0])
        if record := self._record("?", page):
            return record._replace(status=cause or OK)  # A refresh that fails keeps the record.
        if cause:
            return Outcome(cause)
        if status in (Status.DUPLICATE, Status.TARGET):
            original = self._record("(SELECT page FROM urls WHERE url = ?)", same_as)
            return original or Outcome("duplicate")
        return Outcome(_LEFT_OUT.get(status, NOT_CRAWLED))

    def _record(self, page: str, value: object) -> Outcome | None:
        query = f"SELECT stream, line FROM records WHERE page = {page}"
        found = self._db.execute(query, (value,)).fetchone()
        return (
            Outcome(OK, (found[0], to_json(self._codec(found[0]).decode(found[1]))))
            if found
            else None
        )
