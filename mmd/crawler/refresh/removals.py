"""Settles, at the end of a revision, which records go. What may be only an outage removes none."""

import sqlite3
from collections.abc import Callable

from mmd.crawler.frontier import HAS_RECORD, Status
from mmd.crawler.refresh.revisits import ENDS, FAILING, IS_DROPPED, UNFINISHED, Step
from mmd.masking import masked_text

_SO_KEPT = (
    "as when a site is down, so the records are kept. If they are gone for good, use --overwrite."
)
# A front page may be served while all the others are down. A page that was not asked for counts as
# missing with the listing that led to it.
_ALL_GONE = f"""
WITH gone_lists AS (
    SELECT id FROM pages WHERE coalesce(chain, id) IN (SELECT page FROM visits WHERE is_gone)
)
SELECT host FROM pages LEFT JOIN visits ON page = id
WHERE id IN (SELECT page FROM records UNION ALL SELECT page FROM new)
    AND NOT (step IS {Step.DUE} AND chain IS NOT NULL)
GROUP BY host HAVING sum(is_gone) AND NOT sum(step > {Step.DUE} AND {HAS_RECORD}) AND (
    sum(coalesce(is_gone, 0) OR parent IN gone_lists) > 1
    OR max(is_gone AND id IN (SELECT chain FROM pages))
)
"""
# A listing may be served from a cache while the pages behind it are down.
_ALL_LINKED_GONE = f"""
SELECT host, wrapper FROM pages JOIN visits ON visits.page = id
JOIN (SELECT page, wrapper FROM records UNION SELECT page, wrapper FROM new) USING (page)
WHERE step > {Step.DUE} GROUP BY 1, 2
HAVING sum(is_gone AND is_linked) > 2 AND NOT sum({HAS_RECORD})
"""
_SPARE = """
UPDATE visits SET is_gone = 0 WHERE is_gone AND (
    SELECT is_down(host) OR is_down(host, wrapper)
    FROM pages LEFT JOIN records ON records.page = id WHERE id = visits.page
)
"""
# A page is expected to have items if a link leads to it. In a list that has no such links, it is if
# it had items and the page before it is just as it was.
_IS_EXPECTED = f"""
json_extract(pages.context, '$.paging.guessed') IS 0
OR json_extract(pages.context, '$.paging.linked')
OR asks AND step = {Step.REPEATED} AND json_type(old.context, '$.paging.linked') IS NULL
    AND parent NOT IN (SELECT page FROM new WHERE data IS NOT NULL)
"""
# The lists that were cut short sooner than before. Their missing items are not known to be gone.
_CUT_SHORT = f"""
CREATE TEMP TABLE cut_short AS WITH members AS (
    SELECT coalesce(chain, id) AS first, id, chain, status, coalesce(step, 0) AS step,
        coalesce(is_gone, 0) AS is_gone, coalesce(was_unfinished, 0) AS was_unfinished,
        id IN (SELECT page FROM records) AS had_record, is_down(host) AS is_down,
        ({_IS_EXPECTED}) IS 1 AS is_expected
    FROM pages LEFT JOIN visits ON visits.page = id LEFT JOIN old ON old.page = id
    WHERE coalesce(chain, id) IN (SELECT chain FROM pages)
)
SELECT first, min(iif(status IN {FAILING} AND step != {Step.DUE}, id, NULL)) AS failed
FROM members GROUP BY first
HAVING max(step) AND max(had_record) AND NOT max(is_gone AND chain IS NULL) AND (
    max(iif(step = {Step.DUE}, chain IS NULL, status IN {UNFINISHED}))
    AND sum(step != {Step.DUE} AND (is_gone OR {HAS_RECORD})) < sum(had_record)
    OR max(step != {Step.DUE} AND NOT is_gone AND (status = 0 OR status IN {FAILING}))
    AND NOT max(was_unfinished)
    -- An expected page has nothing new, as none had before, and two pages or more are lost.
    OR max(step > {Step.DUE} AND status IN {ENDS} AND is_expected)
    AND NOT max(step <= {Step.DUE} AND status IN {ENDS} AND is_expected)
    AND sum(step != {Step.DUE} AND {HAS_RECORD}) + 1 < sum(had_record)
    OR max(step > {Step.DUE} AND status IN {ENDS} AND had_record AND is_down)
    OR max(step = {Step.PAST_END} AND {HAS_RECORD})
)
"""
_IN_CUT_LISTS = "SELECT id FROM pages WHERE coalesce(chain, id) IN (SELECT first FROM cut_short)"
_UNEXPLAINED = f"""
SELECT coalesce(url, key) FROM cut_short JOIN pages ON chain = first JOIN visits ON page = id
WHERE failed IS NULL AND step IN ({Step.OPENED}, {Step.REPEATED}) AND status IN {ENDS}
"""
_ROLL_BACK = f"""
UPDATE visits SET is_unfollowed = 0 WHERE is_unfollowed AND EXISTS (SELECT 1 FROM cut_short);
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
UPDATE pages SET status = {Status.GONE} WHERE id IN (SELECT page FROM visits WHERE is_unfollowed);
UPDATE pages SET parent = NULL
WHERE parent IN (SELECT page FROM new WHERE is_read UNION ALL SELECT page FROM dropped)
    AND id NOT IN (SELECT page FROM visits WHERE is_linked);
DROP TABLE dropped;
UPDATE pages SET status = {Status.KEPT}
WHERE id IN (SELECT page FROM records) AND status NOT IN {FAILING}
    AND (NOT {HAS_RECORD} OR id IN (SELECT page FROM visits WHERE step = {Step.DUE}));
DELETE FROM pages WHERE id NOT IN (SELECT page FROM records) AND (status = {Status.GONE}
    OR chain AND id IN (SELECT page FROM visits WHERE step IN ({Step.DUE}, {Step.PAST_END})));
DELETE FROM failures
WHERE page > 0 AND page NOT IN (SELECT id FROM pages WHERE status IN {FAILING})
"""


def choose(db: sqlite3.Connection, hosts_down: set[str], notice: Callable[[str], None]) -> None:
    """List in the table `dropped` the pages that lose their records."""
    down: set[tuple[str, ...]] = {(host,) for host in hosts_down}  # Or a host and a wrapper.
    if db.execute("SELECT 1 FROM visits WHERE is_gone").fetchone():
        down.update(db.execute(_ALL_GONE))
        down.update([each for each in db.execute(_ALL_LINKED_GONE) if each[:1] not in down])
    db.create_function("is_down", -1, lambda *which: which in down)
    db.execute(_SPARE)
    for host, *wrapper in sorted(down):
        what = f"every '{wrapper[0]}' page of {host} is" if wrapper else f"pages of {host} are"
        notice(f"{what} missing, {_SO_KEPT}")
    db.execute(_CUT_SHORT)
    for (url,) in db.execute(_UNEXPLAINED):
        notice(f"a list breaks off at {masked_text(url)}, {_SO_KEPT}")
    _run(db, f"{_ROLL_BACK}; {_DROP}")


def carry_out(db: sqlite3.Connection) -> None:
    _run(db, _FORGET)


def _run(db: sqlite3.Connection, script: str) -> None:
    for statement in script.split(";"):  # `executescript` would commit.
        db.execute(statement)
