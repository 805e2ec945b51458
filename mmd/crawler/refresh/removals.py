"""Settles, at the end of a revision, which records go. What may be only an outage removes none."""

import sqlite3
from collections.abc import Callable

from mmd.crawler.frontier import HAS_RECORD, Status
from mmd.crawler.refresh.revisits import FAILING, IS_DROPPED, UNFINISHED, Step

_MANY = 10
# A page that was not asked for counts as missing with the listing that led to it.
_ALL_GONE = f"""
WITH gone_lists AS (
    SELECT id FROM pages WHERE coalesce(chain, id) IN (SELECT page FROM visits WHERE is_gone)
)
SELECT host FROM pages LEFT JOIN visits ON page = id
WHERE id IN (SELECT page FROM records UNION ALL SELECT page FROM new)
    AND NOT (step IS {Step.DUE} AND chain IS NOT NULL)
GROUP BY host HAVING sum(is_gone) AND NOT sum(step > {Step.DUE} AND {HAS_RECORD})
    AND sum(coalesce(is_gone, 0) OR parent IN gone_lists) >= {_MANY}
"""
# The lists that were cut short sooner than before. Their missing items are not known to be gone.
_CUT_SHORT = f"""
CREATE TEMP TABLE cut_short AS WITH members AS (
    SELECT coalesce(chain, id) AS first, id, chain, status, coalesce(step, 0) AS step,
        coalesce(is_gone, 0) AS is_gone, coalesce(was_unfinished, 0) AS was_unfinished,
        id IN (SELECT page FROM records) AS had_record
    FROM pages LEFT JOIN visits ON page = id
    WHERE coalesce(chain, id) IN (SELECT chain FROM pages)
)
SELECT first, min(iif(status IN {FAILING} AND step != {Step.DUE}, id, NULL)) AS failed
FROM members GROUP BY first
HAVING max(step) AND max(had_record) AND NOT max(is_gone AND chain IS NULL) AND (
    max(iif(step = {Step.DUE}, chain IS NULL, status IN {UNFINISHED}))
    AND sum(step != {Step.DUE} AND (is_gone OR {HAS_RECORD})) < sum(had_record)
    OR max(step != {Step.DUE} AND NOT is_gone AND (status = 0 OR status IN {FAILING}))
    AND NOT max(was_unfinished)
)
"""
_IN_CUT_LISTS = "SELECT id FROM pages WHERE coalesce(chain, id) IN (SELECT first FROM cut_short)"
_ROLL_BACK = f"""
DELETE FROM new WHERE page IN ({_IN_CUT_LISTS});
DELETE FROM visits WHERE page IN ({_IN_CUT_LISTS});
-- The first page takes the failure, so that a retry reads the whole list.
UPDATE OR IGNORE failures SET page = first FROM cut_short WHERE page = failed;
UPDATE pages SET status = coalesce(
    (SELECT status FROM pages AS other WHERE other.id = failed),
    iif(id IN (SELECT page FROM records), {Status.KEPT}, status)
) FROM cut_short WHERE id = first;
UPDATE pages SET status = iif(id IN (SELECT page FROM records), {Status.KEPT}, {Status.GONE})
WHERE chain IN (SELECT first FROM cut_short);
DROP TABLE cut_short
"""
_DROP = f"""
CREATE TEMP TABLE dropped (page INTEGER PRIMARY KEY);
INSERT INTO dropped SELECT id FROM pages LEFT JOIN visits ON page = id WHERE {IS_DROPPED};
DELETE FROM new WHERE page IN dropped
"""
_FORGET = f"""
DELETE FROM records WHERE page IN dropped;
UPDATE pages SET parent = NULL
WHERE parent IN (SELECT page FROM new WHERE is_read UNION ALL SELECT page FROM dropped)
    AND id NOT IN (SELECT page FROM visits WHERE is_linked);
DROP TABLE dropped;
UPDATE pages SET status = {Status.KEPT}
WHERE id IN (SELECT page FROM records) AND status NOT IN {FAILING}
    AND (NOT {HAS_RECORD} OR id IN (SELECT page FROM visits WHERE step = {Step.DUE}));
DELETE FROM pages WHERE id NOT IN (SELECT page FROM records) AND (status = {Status.GONE}
    OR chain IS NOT NULL AND id IN (SELECT page FROM visits WHERE step = {Step.DUE}));
DELETE FROM failures
WHERE page > 0 AND page NOT IN (SELECT id FROM pages WHERE status IN {FAILING})
"""


def choose(db: sqlite3.Connection, notice: Callable[[str], None]) -> None:
    """List in the table `dropped` the pages that lose their records."""
    is_any_gone = db.execute("SELECT 1 FROM visits WHERE is_gone").fetchone()
    for (host,) in db.execute(_ALL_GONE).fetchall() if is_any_gone else ():
        pages = "SELECT id FROM pages WHERE host = ?"
        db.execute(f"UPDATE visits SET is_gone = 0 WHERE page IN ({pages})", (host,))
        notice(
            f"every page of {host} is missing or has failed, as when a site is down, so its "
            "records are kept. If they are gone for good, use --overwrite."
        )
    _run(db, f"{_CUT_SHORT}; {_ROLL_BACK}; {_DROP}")


def carry_out(db: sqlite3.Connection) -> None:
    _run(db, _FORGET)


def _run(db: sqlite3.Connection, script: str) -> None:
    for statement in script.split(";"):  # `executescript` would commit.
        db.execute(statement)
