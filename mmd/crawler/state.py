"""The crawl's database. One transaction is always open, and it is also the lock."""

import json
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from mmd.errors import UsageError
from mmd.request import Request

FORMAT = 2
_FORMAT_1 = """
CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,  -- the request's fingerprint
    url TEXT,                  -- if it is not the key
    host TEXT NOT NULL,        -- empty for a page that is not on the network
    rank INTEGER NOT NULL,     -- its priority: lower goes first
    depth INTEGER NOT NULL,
    turns INTEGER NOT NULL,    -- next-page links in a row
    status INTEGER NOT NULL,
    context TEXT,              -- JSON: its provenance, and where it is stored
    links TEXT                 -- JSON: the keys that it links to at a cost of 0, and of 1
);
CREATE INDEX pending ON pages (host, rank) WHERE status = 0;
CREATE TABLE failures (page INTEGER PRIMARY KEY, cause TEXT NOT NULL, line BLOB NOT NULL);
CREATE TABLE named (kind TEXT, name TEXT, PRIMARY KEY (kind, name)) WITHOUT ROWID;
CREATE TABLE pauses (host TEXT PRIMARY KEY, until REAL NOT NULL) WITHOUT ROWID
"""
_FORMAT_2 = """
ALTER TABLE pages ADD root INTEGER;                    -- the input that led to it. 0: several
ALTER TABLE pages ADD run INTEGER NOT NULL DEFAULT 0;  -- the last run that had it as an input
ALTER TABLE pages ADD same_as TEXT;                    -- the URL of its record, if another
ALTER TABLE pages ADD parent INTEGER;                  -- the page whose link gave its context
ALTER TABLE pages ADD chain INTEGER;                   -- the first page of its list, or its form
CREATE TABLE records (
    page INTEGER PRIMARY KEY,
    stream TEXT NOT NULL,
    number INTEGER,            -- its place in that stream
    type TEXT NOT NULL,
    wrapper TEXT,
    url TEXT,                  -- after redirects
    fetched_at REAL,
    etag TEXT,
    modified TEXT,
    carried TEXT,              -- the fields that only its link gave, parted by spaces
    outdated TEXT              -- the fields whose rules have changed since, likewise
);
CREATE TABLE contents (text, path, links, url, PRIMARY KEY (text, path, links)) WITHOUT ROWID;
CREATE TABLE cookies (site TEXT PRIMARY KEY, cookies TEXT NOT NULL) WITHOUT ROWID;
UPDATE pages SET root = 0 WHERE json_extract(context, '$._from') IS NOT NULL;
UPDATE OR IGNORE pages SET url = coalesce(url, key), key = fingerprint(key)
    WHERE host != '' AND key != fingerprint(key);
-- Format 1 did not tell pages with a record (1 and 6) from duplicates and sitemaps.
INSERT INTO notes SELECT 'uncounted', count(*) - (
    SELECT coalesce(sum(each.value), 0) FROM notes, json_each(notes.value) AS each
    WHERE name = 'records'
) FROM pages WHERE status IN (1, 6)
"""


class State:
    """With no `folder`, the database is a temporary file that SQLite deletes."""

    def __init__(self, folder: Path | None) -> None:
        self._new_folder = folder if folder and not folder.exists() else None
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):  # Some file systems have no permissions.
                folder.chmod(0o700)  # URLs and cookies hold secrets.
        self._path: Path | Literal[""] = folder / "crawl.sqlite" if folder else ""
        self.written_at = self._path.stat().st_mtime if self._path and self._path.exists() else 0.0
        self.db = sqlite3.connect(
            self._path, timeout=0, isolation_level=None, check_same_thread=False
        )
        try:
            self.db.execute("PRAGMA locking_mode = EXCLUSIVE")
            self.db.execute("PRAGMA journal_mode = WAL")
            self.db.execute(f"PRAGMA synchronous = {'NORMAL' if folder else 'OFF'}")
            self.db.execute("PRAGMA cache_size = -32768")
            self.db.execute("PRAGMA journal_size_limit = 33554432")
            self.db.execute("PRAGMA secure_delete = FAST")
            self.db.execute("BEGIN EXCLUSIVE")
            stored_format = self.db.execute("PRAGMA user_version").fetchone()[0]
        except sqlite3.DatabaseError as error:
            self.db.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise UsageError(
                    f"another crawl is running on {self._path}. In Python, one whose loop you "
                    "left runs until you call its close()."
                ) from None
            raise UsageError(
                f"{self._path} cannot be used: {error}. To start again, delete its folder."
            ) from None
        if stored_format > FORMAT:
            self.db.close()
            raise UsageError(f"{self._path} was written by a newer mmd; upgrade to resume it")
        self.db.create_function("fingerprint", 1, lambda url: Request(url).fingerprint)
        self._migrate(stored_format)
        self.was_migrated = 0 < stored_format < FORMAT

    def clear(self) -> None:
        tables = self.db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in tables:
            self.db.execute(f"DROP TABLE {table}")
        self._migrate(0)

    def _migrate(self, stored_format: int) -> None:
        for script in [_FORMAT_1, _FORMAT_2][stored_format:]:
            for statement in script.split(";"):
                self.db.execute(statement)
        self.db.execute(f"PRAGMA user_version = {FORMAT}")

    def get(self, name: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set(self, name: str, value: object) -> None:
        self.db.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))

    def commit(self) -> None:
        self.db.execute("COMMIT")
        self.db.execute("BEGIN")

    def abandon(self) -> None:
        """Close, and leave no folder behind for a crawl that never began."""
        self.close()
        if self._new_folder:
            shutil.rmtree(self._new_folder, ignore_errors=True)

    def close(self) -> None:
        """Drop whatever is not committed."""
        self.db.close()
