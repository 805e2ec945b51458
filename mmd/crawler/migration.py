"""State of 0.1.0 does not say which page gave each record. This finds out from the output."""

import json
import sqlite3

from mmd.crawler.frontier import HAS_RECORD, Status
from mmd.masking import masked_text
from mmd.output.writer import Output
from mmd.request import Request

_TARGET = "json_extract(links, '$[0][0]')"  # Of a page that was redirected.
# The pages that a record may be of, by its location and its row. A redirect's target has no
# record of its own if it was first known as that.
_CANDIDATES = f"""
CREATE TEMP TABLE candidates AS
SELECT id, key_of(iif(status = {Status.REDIRECTED}, {_TARGET}, coalesce(url, key))) AS key,
    iif(status = {Status.REDIRECTED}, {_TARGET}, coalesce(url, key)) AS url,
    coalesce(json_extract(context, '$._input'), '') AS row
FROM pages WHERE {HAS_RECORD}
"""
_OWNER = """
SELECT id, url FROM candidates WHERE key = ? AND row = iif(? = 'null', '', json(?2))
    AND NOT EXISTS (SELECT 1 FROM records WHERE page = id) ORDER BY id
"""
_ADD = "INSERT INTO records (page, stream, number, type, wrapper, url) VALUES (?, ?, ?, ?, ?, ?)"
_SETTLE = f"""
UPDATE pages SET status = iif(
        EXISTS (SELECT 1 FROM owned WHERE owned.key = candidates.key),
        {Status.DUPLICATE}, {Status.SITEMAP}
    ), same_as = (SELECT url FROM owned WHERE owned.key = candidates.key)
FROM candidates WHERE candidates.id = pages.id AND pages.id NOT IN (SELECT page FROM records)
"""
_FIND_PARENTS = """
UPDATE pages SET parent = (
    SELECT id FROM owned WHERE owned.key = key_of(json_extract(context, '$._from'))
) WHERE root IS NOT NULL
"""
_JOIN_CHAIN = """
UPDATE pages SET chain = (SELECT coalesce(chain, id) FROM pages AS p WHERE p.id = pages.parent)
WHERE id = ?
"""


def adopt_records(db: sqlite3.Connection, output: Output) -> None:
    """A record whose page is not found gets a number under 0 for its page."""
    db.create_function("key_of", 1, _key_of)
    db.execute(_CANDIDATES)
    db.execute("CREATE INDEX temp.by_key ON candidates (key)")
    unknown = 0
    for stream in output.streams:
        for number, line in enumerate(output.lines(stream), 1):
            values = output.codec(stream).decode(line)
            wanted = _key_of(values.get("location")), json.dumps(values.get("_input"))
            page, url = db.execute(_OWNER, wanted).fetchone() or (None, None)
            unknown += page is None
            names = values.get("_type") or stream or "record", values.get("_wrapper")
            db.execute(_ADD, (page or -unknown, stream, number, *names, url))
    db.execute("CREATE TEMP TABLE owned (key PRIMARY KEY, id, url)")
    db.execute("INSERT OR IGNORE INTO owned SELECT key_of(url), page, url FROM records")
    if not unknown:
        db.execute(_SETTLE)
        db.execute("DELETE FROM notes WHERE name = 'uncounted'")
    db.execute(_FIND_PARENTS)
    later = "SELECT id FROM pages WHERE turns AND parent ORDER BY turns"
    db.executemany(_JOIN_CHAIN, db.execute(later))
    db.execute("DROP TABLE candidates")
    db.execute("DROP TABLE owned")


def _key_of(url: object) -> str | None:
    return Request(masked_text(url)).fingerprint if isinstance(url, str) and url else None
